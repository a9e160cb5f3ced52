"""A back office with a sign-in, orders and refunds. It lives in memory and listens on loopback."""

from __future__ import annotations

import secrets
import threading
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

USER = "ops"
_STYLE = """body{font:16px system-ui;margin:2rem auto;max-width:44rem}table{border-collapse:collapse;width:100%}
td,th{border-bottom:1px solid #ccc;padding:.4rem;text-align:left}label{display:block;margin:.6rem 0}
.success{background:#dfd;padding:.6rem}.error{background:#fdd;padding:.6rem}"""


@dataclass
class ShopOrder:
    customer: str
    total: str
    reason: str = ""
    receipt: str = ""


class Shop(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.password, self.ticket, self.news = secrets.token_urlsafe(12), secrets.token_hex(16), ""
        self.orders = {
            "A-1041": ShopOrder("Blue Fern Cafe", "$18.00"),
            "A-1042": ShopOrder("Harbour Books", "$42.50"),
            "A-1043": ShopOrder("Northside Cycles", "$129.00"),
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()  # or its thread would spin on the closed socket
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser drops its connections as it closes."""


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        if not self._signed_in():
            self._sign_in_page()
        elif number := self._order_number():
            self._refund_page(number)
        elif self.path == "/orders":
            self._orders_page()
        else:
            self._redirect("/orders")

    def do_POST(self) -> None:
        shop = self.server
        form = dict(parse_qsl(self.rfile.read(min(int(self.headers.get("Content-Length", 0)), 10_000)).decode()))
        if self.path == "/login" and (form.get("user"), form.get("password")) == (USER, shop.password):
            self._redirect("/orders", cookie=f"ticket={shop.ticket}; HttpOnly; SameSite=Strict")
        elif not self._signed_in() or not (number := self._order_number()):
            self._sign_in_page("The user or the password is incorrect.")
        elif shop.orders[number].receipt or not form.get("reason", "").strip():
            self._refund_page(number, "A reason is required, and an order can be refunded once.")
        else:
            order = shop.orders[number]
            order.reason, order.receipt = (
                form["reason"],
                f"R-{7000 + sum(bool(o.receipt) for o in shop.orders.values())}",
            )
            shop.news = f"Refunded {number} with receipt {order.receipt}."
            self._redirect("/orders")

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _signed_in(self) -> bool:
        return f"ticket={self.server.ticket}" in self.headers.get("Cookie", "")

    def _order_number(self) -> str:
        return next((number for number in self.server.orders if self.path == f"/orders/{number}"), "")

    def _sign_in_page(self, error: str = "") -> None:
        fields = (
            '<label>User <input name="user"></label><label>Password <input name="password" type="password"></label>'
        )
        self._page(
            "Sign in", f'<form method="post" action="/login">{_error(error)}{fields}<button>Sign in</button></form>'
        )

    def _orders_page(self) -> None:
        news, self.server.news = self.server.news, ""
        rows = "".join(
            f"<tr><td>{number}<td>{order.customer}<td>{order.total}<td>{'refunded' if order.receipt else 'paid'}"
            f'<td>{order.receipt}<td><a href="/orders/{number}">Open</a>'
            for number, order in self.server.orders.items()
        )
        status = f'<p role="status" class="success">{news}</p>' if news else ""
        self._page("Orders", f"{status}<table><tr><th>Order<th>Customer<th>Total<th>State<th>Receipt<th>{rows}</table>")

    def _refund_page(self, number: str, error: str = "") -> None:
        order = self.server.orders[number]
        field = f'<label>Reason <input name="reason" value="{escape(order.reason)}"></label>'
        form = f'<form method="post">{_error(error)}{field}<button>Refund</button></form>'
        self._page(f"Order {number}", f"<p>{order.customer}, {order.total}</p>{form}")

    def _page(self, heading: str, body: str) -> None:
        html = f"<!doctype html><title>{heading}</title><style>{_STYLE}</style><main><h1>{heading}</h1>{body}</main>"
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(html.encode())

    def _redirect(self, path: str, cookie: str = "") -> None:
        self.send_response(303)
        self.send_header("Location", path)
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()


def _error(text: str) -> str:
    return f'<p role="alert" class="error">{text}</p>' if text else ""
