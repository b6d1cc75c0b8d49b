"""Programs that hold kernels' results to the host's, or to a manual. Each says which."""

import unittest

import cuda


class SelfChecks(unittest.TestCase):
    def check(self, source, *flags):
        result = cuda.run(cuda.build(source, *flags))
        self.assertEqual(result.stdout + result.stderr, "")

    def test_mathematics(self):
        self.check("mathematics.cu")

    def test_16_bit_floats(self):
        self.check("float16.cu")

    def test_inline_ptx(self):
        self.check("ptx.cu")

    def test_textures(self):
        self.check("textures.cu")

    def test_hosts(self):
        self.check("hosts.cu")

    def test_thrust_and_cub(self):
        self.check("libraries.cu")
        checked = cuda.run(cuda.build("libraries.cu"), options="--check")
        self.assertIn("found 0 errors", checked.stderr)


if __name__ == "__main__":
    unittest.main()
