"""The operators of `relax.op` that a graph may call. Each has a NumPy reference, and `relax` draws it."""

_NAMES = """
    abs acos acosh add arange argmax argmin argsort asin asinh astype atan atan2 atanh bitwise_and
    bitwise_not bitwise_or bitwise_xor broadcast_to bucketize ceil clip collapse_sum_like collapse_sum_to
    concat cos cosh cumprod cumsum dequantize divide einsum equal erf exp expand_dims eye eye_like flatten
    flip floor floor_divide floor_mod full full_like gather_elements gather_nd greater greater_equal
    hamming_window index_put index_tensor isfinite isinf isnan left_shift less less_equal log log_add_exp
    logical_and logical_not logical_or logical_xor matmul max maximum mean median meshgrid min minimum mod
    multiply negative not_equal one_hot ones ones_like outer permute_dims power prod quantize repeat
    reshape reverse_sequence right_shift round rsqrt scatter_elements scatter_nd sigmoid sign sin sinh
    slice_scatter sort split sqrt square squeeze stack std strided_slice subtract sum take tan tanh tile
    topk tril triu trunc variance where zeros zeros_like

    grad.avg_pool2d_backward grad.max_pool2d_backward grad.take_backward image.affine_grid
    image.grid_sample image.resize2d image.resize3d nn.adaptive_avg_pool1d nn.adaptive_avg_pool2d
    nn.adaptive_avg_pool3d nn.attention nn.attention_bias nn.avg_pool1d nn.avg_pool2d nn.avg_pool3d
    nn.batch_flatten nn.batch_norm nn.conv1d nn.conv1d_transpose nn.conv2d nn.conv2d_transpose nn.conv3d
    nn.conv3d_transpose nn.cross_entropy_with_logits nn.dropout nn.gelu nn.gelu_tanh nn.group_norm
    nn.instance_norm nn.layer_norm nn.leakyrelu nn.log_softmax nn.max_pool1d nn.max_pool2d nn.max_pool3d
    nn.nll_loss nn.pad nn.pixel_shuffle nn.prelu nn.relu nn.rms_norm nn.selu nn.silu nn.softmax
    nn.softplus vision.get_valid_counts vision.multibox_transform_loc vision.roi_align vision.roi_pool
"""
OPERATORS = frozenset(_NAMES.split())
