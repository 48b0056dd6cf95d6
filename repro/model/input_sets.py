"""One of the several sets of inputs that a kernel is run on."""

from msgspec.structs import replace

from repro.model.kernel import Buffer, Data, Kernel, Tolerance


class InputSet(Data, frozen=True):
    """Values for a kernel's parameters, with the expected output. Each set is chosen for one `purpose`."""

    purpose: str  # a few words for people, such as "fractions"
    buffers: tuple[Buffer, ...]  # they replace the kernel's first ones, and differ only in their content
    tolerance: Tolerance = Tolerance()
    steers: bool = False  # it may lead to other addresses than the first set does, so it is inspected too

    def applied_to(self, kernel: Kernel) -> Kernel:
        buffers = self.buffers + kernel.buffers[len(self.buffers) :]
        return replace(kernel, buffers=buffers, tolerance=self.tolerance)
