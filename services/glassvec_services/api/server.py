"""Running the API."""

import socket
import threading

import uvicorn

from glassvec_services.api.access import Access
from glassvec_services.api.app import create_app
from glassvec_services.api.context import Context


def serve(context: Context, access: Access, listener: socket.socket) -> None:
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(0.5):
            context.models.look()

    threading.Thread(target=watch, daemon=True).start()
    uvicorn.Server(uvicorn.Config(create_app(context, access), log_config=None, access_log=False)).run([listener])
