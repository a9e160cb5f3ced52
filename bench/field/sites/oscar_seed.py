"""For `django-admin shell`: a manager, 30 products, 16 orders, some offers and some customers."""

from decimal import Decimal

from django.contrib.auth.models import User
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.test.factories import create_offer, create_order, create_product

User.objects.create_superuser("manager", "manager@shop.example", "field-pass-1")
for path in ("Kitchen", "Garden", "Décor", "Children's room", "Garden tools"):
    category = create_from_breadcrumbs(path)
things = ["Teapot", "Crème dish", "Baker's tray", "Lantern", "Doormat", "風鈴"]
for n, title in enumerate(
    f"{thing}, {colour}" for thing in things for colour in ("red", "blue", "green", "grey", "white")
):
    product = create_product(f"400{n + 100}", title, "Homeware", "Depot", f"SKU-{n + 100}", Decimal(10 + n), 50)
    product.categories.add(category)
for n in range(16):
    create_order(number=str(100201 + n), status="Pending")
for name in ("Spring sale", "Mother's day", "Soldes d'été", "Spring sale for members"):
    create_offer(name=name, offer_type="Voucher")
