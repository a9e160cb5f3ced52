"""Made-up records for the pages of component libraries."""

from __future__ import annotations

from typing import Any

_COUNTRIES = (
    "Argentina, Australia, Austria, Belgium, Brazil, Canada, Chile, China, Côte d'Ivoire, Czechia, Denmark, Egypt, "
    "Equatorial Guinea, Finland, France, Germany, Greece, Guinea, India, Indonesia, Ireland, Italy, Japan, Kenya, "
    "Mexico, Netherlands, New Zealand, Niger, Nigeria, Norway, Poland, Portugal, Spain, Sweden, Türkiye, "
    "United Kingdom, United States, Uruguay, Vietnam, Zambia"
)
_COMPANIES = (
    "Alder Freight, Birch & Sons, Cedar Foods International, Cedar Foods, Dünen Bau, Elm Street Dental, Fjord Paper, "
    "Granite Tools, Heron Print, Juniper Labs, O'Neill Joinery, Quarry Glass, Société Lumière"
)
COUNTRIES = _COUNTRIES.split(", ")
COMPANIES = _COMPANIES.split(", ")
CHINESE_COMPANIES = [
    f"{place}{trade}" for place in ("青松", "海川", "金桥", "云帆") for trade in ("物流集团", "物流", "食品", "电器")
]
STATUSES = ("Open", "Paid", "Overdue")


def invoices(count: int) -> list[dict[str, Any]]:
    """INV-4001 and on. A customer has several."""
    return [
        {
            "id": f"INV-{4000 + n}",
            "customer": COMPANIES[n * 5 % len(COMPANIES)],
            "status": STATUSES[n % 3],
            "amount": 100 + n * 37 % 800,
        }
        for n in range(1, count + 1)
    ]


def articles(count: int) -> list[dict[str, Any]]:
    """SKU-701 and on."""
    kinds = ("Binder", "Cable", "Envelope", "Lamp", "Marker", "Stapler", "Toner")
    return [
        {"id": f"SKU-{700 + n}", "name": f"{kinds[n % 7]} {'SML'[n % 3]}", "stock": 10 + n * 13 % 80}
        for n in range(1, count + 1)
    ]


def contracts(count: int) -> list[dict[str, Any]]:
    """HT-3001 and on, in Chinese."""
    return [
        {
            "id": f"HT-{3000 + n}",
            "customer": CHINESE_COMPANIES[n * 3 % len(CHINESE_COMPANIES)],
            "status": ("草稿", "审批中", "已生效")[n % 3],
            "amount": 100 + n * 53 % 800,
        }
        for n in range(1, count + 1)
    ]
