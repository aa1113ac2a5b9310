"""A cheap receiver. `/slow` answers after 10 ms. GET gives the number of records so far, and the last one's time."""

import asyncio
import re
import sys
import time

import uvloop

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_OK = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b"


class Receiver(asyncio.Protocol):
    records, last = 0, 0.0

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        head, found, body = self.buffer.partition(b"\r\n\r\n")
        if not found or len(body) < int((_LENGTH.search(head) or "00")[1]):
            return
        self.buffer = b""
        if head.startswith(b"GET"):
            self.answer(f"{Receiver.records} {Receiver.last}".encode())
            return
        Receiver.records, Receiver.last = Receiver.records + body.count(b'"order_id"'), time.time()
        asyncio.get_running_loop().call_later(0.01, self.answer) if b"/slow" in head[:12] else self.answer()

    def answer(self, body=b""):
        self.transport.is_closing() or self.transport.write(_OK % (len(body), body))


async def serve(port):
    server = await asyncio.get_running_loop().create_server(Receiver, "127.0.0.1", port, backlog=1024)
    print(flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
