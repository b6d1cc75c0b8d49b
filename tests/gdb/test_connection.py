"""The transports, interrupts, and packets that no gdb would send."""

import os
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

import support
from debugging import Server, Setup, gdb_command, mark, sum_of_paths


class Client:
    def __init__(self, server):
        host, port = server.address.rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)), support.TIMEOUT_SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, payload):
        self.socket.sendall(b"$%s#%02x" % (payload, sum(payload) % 256))

    def receive(self):
        text = b""
        while text[-3:-2] != b"#":
            text += self.socket.recv(1) or b"$closed#00"
        return text[text.index(b"$") + 1:-3]

    def ask(self, payload):
        self.send(payload)
        return self.receive()


def cpu_ticks(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]) + int(fields[12])


class Transports(unittest.TestCase):
    def test_sockets(self):
        program, path = Setup().program(), support.scratch_path("socket")
        for where in ("0", "127.0.0.1:0", f"unix:{path}"):
            with self.subTest(where), Server(where, program, "paths", "99") as server:
                self.assertRegex(server.address, r"^127\.0\.0\.1:|/socket$")
                result = support.run(*gdb_command(), "-batch", program,
                                     "-ex", f"target remote {server.address}",
                                     "-ex", "break f if tid == 37", "-ex", "continue",
                                     "-ex", mark("$tid"), "-ex", "continue")
                self.assertIn("mark 37", result.stdout)
                self.assertEqual(server.finish(), (9, f"sum {sum_of_paths()}\n", ""))
        self.assertFalse(path.exists())

    def test_bad_places(self):
        program, file = Setup().program(), support.scratch_file("precious", "data")
        with Server("0", program) as server:
            for where, message in ((server.address, "another port"), ("99999", "PORT"),
                                   ("nonsense", "PORT"), (f"unix:{file}", "exists"),
                                   ("unix:", "path"), ("fd:77", "not open")):
                self.assertIn(message, support.rvsimt("-g", where, program, status=125).stderr)
        self.assertEqual(file.read_text(), "data")

    def test_outputs_never_overwrite_an_input(self):
        script = support.scratch_file("commands", "continue\n")
        program = support.scratch_path("program")
        program.write_bytes(Setup().program().read_bytes())
        for options in (["-x", script, f"--stats={script}"], ["--trace", script, f"-ix={script}"],
                        ["-x", script, "--report", script], ["-x", script, "--tty", program]):
            result = support.run(support.command_path("RVSIMT_GDB"), "-batch", *options, program,
                                 status=125)
            self.assertIn("would overwrite the input", result.stderr)
        self.assertEqual((script.read_text(), program.read_bytes()),
                         ("continue\n", Setup().program().read_bytes()))

    def test_stopped_emulator_is_idle_and_can_be_terminated(self):
        with Server("0", Setup().program()) as server, Client(server) as client:
            client.ask(b"?")
            before = cpu_ticks(server.process)
            time.sleep(0.5)
            self.assertLessEqual(cpu_ticks(server.process) - before, 1)
            server.process.terminate()
            self.assertEqual(server.finish()[0], 128 + signal.SIGTERM)

    def test_dropped_connection(self):
        for mode, last in (("paths", b"$m10"), ("endless", b"$c#63"), ("echo", b"$c#63")):
            with self.subTest(mode), Server("0", Setup().program(), mode) as server:
                with Client(server) as client:
                    client.ask(b"?")
                    client.socket.sendall(last)
                    time.sleep(0.1)
                status, _, message = server.finish()
                self.assertEqual(status, 125)
                self.assertIn("closed the connection", message)

    def test_kill(self):
        with Server("0", Setup().program()) as server, Client(server) as client:
            client.send(b"k")
            self.assertEqual(server.finish(), (0, "", ""))


class Interrupts(unittest.TestCase):
    def test_blocked_read_is_interrupted_and_made_again(self):
        with Server("0", Setup().program(), "echo") as server, Client(server) as client:
            client.send(b"c")
            time.sleep(0.2)
            client.socket.sendall(b"\x03")
            self.assertEqual(client.receive()[:3], b"T02")
            server.process.stdin.write("late\n")
            server.process.stdin.close()
            server.process.stdin = None
            self.assertEqual(client.ask(b"c"), b"W00")
            self.assertEqual(server.finish()[1], "read late\nsum 0\n")

    def test_interrupt_between_runs_waits_until_a_stop_is_shown(self):
        with Server("0", Setup().program()) as server, Client(server) as client:
            client.socket.sendall(b"\x03")
            self.assertEqual(client.ask(b"c")[:3], b"T02")
            client.socket.sendall(b"\x03")
            client.ask(b"qfThreadInfo")
            self.assertEqual(client.ask(b"c"), b"W00")

    def test_ctrl_c_in_gdb(self):
        support.require_tool("gdb-multiarch")
        command = [support.command_path("RVSIMT_GDB"), "-nx", "-batch", "-ex", "tbreak endless",
                   "-ex", "continue", "-ex", r"echo going\n", "-ex", "continue", "-ex", "backtrace",
                   Setup().program(), "endless"]
        with subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              start_new_session=True) as gdb:
            next(row for row in gdb.stdout if row == "going\n")
            time.sleep(1)
            os.killpg(gdb.pid, signal.SIGINT)
            text = gdb.stdout.read()
        self.assertIn("received signal SIGINT", text)
        self.assertRegex(text, r"#0 .*endless \(")


class Packets(unittest.TestCase):
    def test_bad_packets_get_errors(self):
        with Server("0", Setup().program()) as server, Client(server) as client:
            for packet in (b"m0,4", b"mffffffffffffffff,10", b"m", b"mzz,1", b"M0,1:00",
                           b"M10000,2:00",
                           b"X10000,1:}", b"p999", b"P999=00", b"P1=0", b"G00", b"Hg99", b"T99",
                           b"Z9,0,0", b"Z0,10000,2;X5,00", b"z0,1,2", b"Z2,ffffffffffffffff,8",
                           b"vCont;s:99", b"vCont;x", b"qRcmd,0", b"qXfer:features:read:x:0,1",
                           b"m" + b"1" * 40 + b",1", b"g" * 100000):
                self.assertRegex(client.ask(packet), rb"^E", packet[:40])
            self.assertEqual(client.ask(b"vMustReplyEmpty"), b"")
            client.socket.sendall(b"$g#00")
            self.assertEqual(client.socket.recv(1), b"-")
            client.socket.sendall(bytes(range(48, 256)) + b"$m100")
            self.assertEqual(client.ask(b"QStartNoAckMode"), b"OK")
            self.assertEqual(client.ask(b"c"), b"W00")

    def test_binary_transfer(self):
        with Server("0", Setup().program()) as server, Client(server) as client:
            sp = int.from_bytes(bytes.fromhex(client.ask(b"p2").decode()), "little")
            self.assertEqual(client.ask(b"X%x,5:}\x03}\x04}]\x00\xff" % (sp - 8)), b"OK")
            self.assertEqual(client.ask(b"m%x,5" % (sp - 8)), b"23247d00ff")

    def test_condition_that_cannot_be_evaluated_stops(self):
        address = next(address
                       for address, _ in support.objdump(Setup().program(), "--disassemble=f"))
        with Server("0", Setup().program()) as server, Client(server) as client:
            divide_by_zero = b"X6,220122000527"
            self.assertEqual(client.ask(b"Z0,%x,2;%s" % (address, divide_by_zero)), b"OK")
            self.assertEqual(client.ask(b"c")[:3], b"T05")


if __name__ == "__main__":
    unittest.main()
