"""Talks to worker.c, and starts it again after a crash."""

import subprocess


class RequestError(Exception):
    pass


class Worker:
    def __init__(self, path: str) -> None:
        self.path = path
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, command: str, arguments: str = "", data: bytes = b"") -> bytes:
        if not self.process:
            self.process = subprocess.Popen(
                self.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        process = self.process
        assert process.stdin and process.stdout
        process.stdin.write(f"{command} {len(data)} {arguments}\n".encode() + data)
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:
            self.process = None
            raise RequestError(f"{command}: the worker ended with status {process.wait()}")
        answer = process.stdout.read(int(header[1]))
        if header[0] != b"ok":
            raise RequestError(f"{command}: {answer.decode(errors='replace')}")
        return answer
