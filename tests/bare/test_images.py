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


def record(offset, data, kind=0):
    body = struct.pack(">BHB", len(data), offset, kind) + data
    return f":{body.hex()}{-sum(body) & 255:02X}\n"


def dumper(start, size):
    """The bytes of a program that writes a range of memory to its standard output."""
    source = (f".globl _start; _start: li a0, 1; li a1, {start}; li a2, {size}; li a7, 64; ecall; "
              "li a0, 0; li a7, 93; ecall\n")
    elf = support.compile_bare(support.scratch_file("dump.s", source))
    return convert(elf, "binary", "dump.bin").read_bytes()


def as_intel(records):
    return "".join(record(0, struct.pack(">H", address >> 16), 4) + record(address & 0xffff, data)
                   for address, data in records) + record(0, b"", 1)


def as_verilog(records):
    return "".join(f"@{address:x} {data.hex(' ')}\n" for address, data in records)


class RecordOrder(unittest.TestCase):
    def dump(self, text):
        return support.rvsimt(support.scratch_file("image.hex", text), binary=True).stdout

    def check(self, records, start, size):
        """Memory is as if the records had been stored one after the other."""
        memory = bytearray(size)
        for address, data in records:
            memory[address - start:address - start + len(data)] = data
        records = [*records, (0x1000, dumper(start, size))]
        for form in (as_intel, as_verilog):
            self.assertTrue(self.dump(form(records)) == memory, form.__name__)

    def test_any_order_with_gaps_and_overlaps(self):
        random = support.seeded_random("records")
        for count in (5, 50, 500):
            self.check([(0x2f000 + random.randrange(8000), random.randbytes(random.randint(1, 40)))
                        for _ in range(count)], 0x2f000, 8192)

    def test_more_pieces_than_an_elf_file_has_segments(self):
        self.check([(0x10000 + 1000 * i, bytes([i % 255 + 1])) for i in range(3000, 0, -1)],
                   0x10000, 3000001)

    def test_an_offset_wraps_round_within_its_segment(self):
        self.assertEqual(self.dump(record(0x1000, dumper(0x20000, 2)) + record(0, b"\x20\0", 2)
                                   + record(0xffff, b"abc") + record(0, b"", 1)), b"bc")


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
            text = "\ufeff// a comment\n\n" + " # note\n\n".join(lines) + "\n/* the\nend */"
            for line_end in ("\n", "\r\n", "\r"):
                path = support.scratch_path("image.txt")
                path.write_text(text, encoding="utf-8", newline=line_end)
                self.check(path)
        path = support.scratch_path("image.hex")
        path.write_text(text, encoding="utf-16")
        self.assertIn("UTF-16", support.rvsimt(path, status=125).stderr)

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
                              ("@0\r13\r\n\rzz", ":4: this is not a hex"),
                              ("@0 13 /* 00", "within a comment"),
                              ("@8000000000000000 0013", "too large"),
                              (record(0, b"\1", 4), "wrong length"),
                              (2 * as_intel([(0, b"\1")]), ":4: this record comes after the end"),
                              (as_intel((i << 20, b"\1") for i in range(2000)), "distant pieces"),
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

    def test_extensions_that_reuse_encodings(self):
        """The name is written over another, since not every assembler knows these."""
        elf, path = program().read_bytes(), support.scratch_path("program")
        for name in ("Zcmp", "Zcmt", "Zce", "Zclsd"):
            declared = f"_{name.lower()}1".ljust(len("_zicsr2"), "0").encode()
            path.write_bytes(elf.replace(b"_zicsr2", declared))
            self.assertIn(f"built for {name},", support.rvsimt(path, status=125).stderr)
        path.write_bytes(elf.replace(b"_zicsr2", b"_zcmop1"))
        support.rvsimt(path)


if __name__ == "__main__":
    unittest.main()
