"""Run in the folder that holds the tracker: some people and keywords, and 70 issues."""

from roundup import instance

db = instance.open("office").open("admin")
for login, name in [("ada", "Ada Stone"), ("bob", "Bob Marsh"), ("zoe", "Zoë Müller"), ("sean", "Sean O'Neil")]:
    db.user.create(username=login, realname=name, address=f"{login}@office.example", roles="User")
for login, name in [("ann", "Ann Lee"), ("joann", "Joann Leeds"), ("ming", "王 小明"), ("eve", "Eve Hart")]:
    db.user.create(username=login, realname=name, address=f"{login}@office.example", roles="User")
for name in ("billing", "hardware", "sécurité", "travel"):
    db.keyword.create(name=name)
places = ["Oslo", "Zürich", "Lyon", "King's Lynn", "Kraków", "Porto", "Turin", "Ghent", "Malmö", "東京"]
things = ["Heating", "Scanner", "Telephone", "Alarm", "Lift", "Franking machine", "Shredder"]
for n, (place, thing) in enumerate((place, thing) for place in places for thing in things):
    db.issue.create(title=f"{thing} fails in {place}", priority=str(1 + n // 14), status="1", assignedto=str(3 + n % 4))
db.commit()
