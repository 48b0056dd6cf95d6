"""The models, each by the name of its file: an architecture, and `.pt2` or `.onnx`."""

TORCHVISION = (
    *("resnet18.pt2", "squeezenet1_1.pt2", "shufflenet_v2_x0_5.pt2", "mobilenet_v3_small.pt2"),
    *("regnet_x_400mf.pt2", "mnasnet0_5.onnx", "mobilenet_v2.onnx", "resnet34.onnx", "regnet_y_400mf.onnx"),
)
TIMM = (
    *("repvit_m0_9.pt2", "mobileone_s0.pt2", "vit_tiny_patch16_224.pt2", "convnext_atto.pt2"),
    *("poolformer_s12.pt2", "mixer_s32_224.pt2", "resmlp_12_224.pt2", "lcnet_050.pt2", "fastvit_t8.pt2"),
    *("ghostnet_050.onnx", "deit_tiny_patch16_224.onnx", "tinynet_e.onnx"),
)
# With one layer of the published width. By name: the class in transformers, and the tokens.
TRANSFORMERS = {
    "gpt2.pt2": ("GPT2LMHeadModel", 1),
    "bert.pt2": ("BertModel", 16),
    "distilbert.pt2": ("DistilBertModel", 16),
    "gpt_neo.pt2": ("GPTNeoModel", 8),
}
MODELS = (*TIMM, *TRANSFORMERS, *TORCHVISION)
