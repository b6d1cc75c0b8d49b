"""Raw, Intel HEX and Verilog hex images, and files that are no programs."""

import struct
import unittest

import support

PROGRAM = """
.globl _start
_start: li a0, 1
        la a1, text
        li a2, 3
        li a7, 64
        ecall
        li a0, 0
        li a7, 93
        ecall
.data
text:   .ascii "hi\\n"
"""


def program(address=0x200, xlen=32):
    return support.compile_bare(support.scratch_file("image.s", PROGRAM), "-mno-relax",
                                f"-Wl,-N,-Ttext={address:#x}", xlen=xlen)


def convert(elf, kind, name):
    path = support.scratch_path(name)
    support.run(support.CROSS_PREFIX + "objcopy", "-O", kind, elf, path)
    return path


class Images(unittest.TestCase):
    def check(self, path, *options):
        self.assertEqual(support.rvsimt(*options, path).stdout, "hi\n")

    def test_as_objcopy_makes_them(self):
        for address, xlen in ((0x200, 32), (0x80000000, 64)):
            elf = program(address, xlen)
            self.check(convert(elf, "binary", "image.bin"), "--load-address", hex(address),
                       "--xlen", xlen)
            self.check(convert(elf, "binary", "image"), "--format", "raw", "--xlen", xlen)
            for kind in ("ihex", "verilog"):
                self.check(convert(elf, kind, "image"), "--xlen", xlen)

    def test_as_people_save_them(self):
        for kind in ("ihex", "verilog"):
            lines = convert(program(), kind, "image").read_text().lower().split("\n")
            text = "\ufeff// a comment\r\n\r\n" + " \r\n\r\n".join(lines) + "/* the\nend */"
            self.check(support.scratch_file("image.txt", text))

    def test_words_for_readmemh(self):
        data = convert(program(), "binary", "image.bin").read_bytes() + bytes(3)
        words = [f"{word:08x} // word"
                 for word, in struct.iter_unpack("<I", data[:len(data) // 4 * 4])]
        path = support.scratch_file("image.hex", "\n".join(["@7f", "00000000", *words]))
        self.check(path, "--entry", "0x200")
        self.assertEqual(support.rvsimt("--warps", 1, "--lanes", 2, "--entry", 512, path).stdout,
                         "hi\n" * 2)

    def test_damaged_images(self):
        for text, message in ((":0100000013ED\n", ":1: the record's checksum"),
                              (":0100000013EC\n", "truncated"),
                              ("\n:01000000", ":2: the record is cut short"),
                              ("@0\n13 zz\n", ":2: this is not a hex"),
                              ("13 0013\n", "wider"), ("// nothing\n", "nothing to load"),
                              ("@100000000 13\n", "--xlen 64")):
            self.assertIn(message,
                          support.rvsimt(support.scratch_file("bad.hex", text), status=125).stderr)
        self.assertIn("is an ELF file", support.rvsimt("--xlen", 64, program(), status=125).stderr)


class WrongFiles(unittest.TestCase):
    def test_each_gets_its_own_message(self):
        elf, source = program().read_bytes(), support.scratch_file("main.c", "int main;")

        def saved(data):
            path = support.scratch_path("file")
            path.write_bytes(data)
            return path

        vector = support.scratch_file("vector.s", ".globl _start\n_start: vadd.vv v1, v2, v3\n")
        for path, message in ((support.compile_bare(source, "-c"), "object file"),
                              ("/bin/sh", "not for RISC-V"),
                              (support.compile_bare(support.scratch_file("a.s", PROGRAM),
                                                    "-mbig-endian"), "big-endian"),
                              (source, "source code"), (source.parent, "folder"),
                              (saved(b""), "empty"),
                              (saved(elf[:100]), "truncated"),
                              (saved(elf[:4] + bytes(60)), "corrupt")):
            self.assertIn(message, support.rvsimt(path, status=125).stderr)
        self.assertIn("no vector extension",
                      support.rvsimt(support.compile_bare(vector, "-march=rv32gcv"),
                                     status=132).stderr)


if __name__ == "__main__":
    unittest.main()
