from django.contrib import admin

from .models import Customer, Order, Product, Visitor

admin.site.register(Customer, search_fields=["name"])
admin.site.register(Visitor, search_fields=["name"])
admin.site.register(Product, search_fields=["name"])


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("reference", "customer", "product", "due", "shipped")
    autocomplete_fields = ("product",)
    search_fields = ("reference",)
    actions = ("mark_shipped",)

    def mark_shipped(self, request, queryset):
        count = queryset.update(shipped=True)
        self.message_user(request, f"{count} order{'s' * (count != 1)} marked as shipped.", "success")
