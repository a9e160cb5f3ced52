from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=40, unique=True)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self):
        return self.name


class Customer(Named):
    pass


class Product(Named):
    pass


class Visitor(models.Model):
    """Nothing stops the same one from being entered twice."""

    name = models.CharField(max_length=40)

    def __str__(self):
        return self.name


class Order(models.Model):
    reference = models.CharField(max_length=20, unique=True)
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE)
    product = models.ForeignKey(Product, on_delete=models.CASCADE)
    due = models.DateField()
    shipped = models.BooleanField(default=False)

    def __str__(self):
        return self.reference
