"""Square matrix products, in the form of workloads.py. PyTorch is the rival."""

from numpy.random import Generator
from workloads import Array, Library


class Product:
    def __init__(self, dtype: str, size: int) -> None:
        self.dtype, self.size, self.flops = dtype, size, 2 * size**3

    def inputs(self, rng: Generator) -> list[Array]:
        return [rng.standard_normal((self.size, self.size), self.dtype) for _ in range(2)]  # type: ignore[call-overload]

    @staticmethod
    def array(_: Library, a: Array, b: Array) -> Array:
        return a @ b


WORKLOADS = {
    f"matmul{bits}_{size}": Product(f"float{bits}", size)
    for bits in (32, 64)
    for size in (256, 512, 1024, 2048, 4096)
}
