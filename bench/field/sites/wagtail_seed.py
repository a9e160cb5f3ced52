"""For `manage.py shell`: an editor, three sections, 24 notices and 30 documents."""

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from home.models import HomePage, NoticePage
from wagtail.documents.models import Document
from wagtail.models import Collection

editor = User.objects.create_superuser("editor", "editor@office.example", "field-pass-1")
home = HomePage.objects.get()
notices = home.add_child(instance=HomePage(title="Notices"))
home.add_child(instance=HomePage(title="Events"))
home.add_child(instance=HomePage(title="Archive"))
places = ["Oslo", "Zürich", "Lyon", "King's Lynn", "Kraków", "東京"]
for place in places:
    for topic in ("Parking", "Canteen hours", "Fire drill", "Lift repairs"):
        page = NoticePage(title=f"{topic} in {place}", audience="Staff", body=f"<p>{topic}: details follow.</p>")
        notices.add_child(instance=page).save_revision(user=editor).publish()
    for topic in ("Lease", "Floor plan", "Insurance", "Price list", "Inventory"):
        title = f"{topic} {place}"
        scan = ContentFile(f"This is {title}.\n".encode(), name=f"scan-{4100 + Document.objects.count()}.txt")
        Document.objects.create(title=title, file=scan)
for name in ("Contracts", "Comptabilité", "Human resources"):
    Collection.get_first_root_node().add_child(name=name)
