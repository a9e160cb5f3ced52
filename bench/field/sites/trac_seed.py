"""Run in the folder that holds the environment: 45 tickets, some milestones and some wiki pages."""

from trac.env import Environment
from trac.ticket.model import Component, Milestone, Ticket
from trac.wiki.model import WikiPage

env = Environment("office")
components = ["Facilities", "Payroll", "Réception"]
for name in components:
    component = Component(env)
    component.name = name
    component.insert()
for name in ("Spring move", "Year's end", "Büro Zürich", "Audit", "Audit follow-up", "Summer party"):
    milestone = Milestone(env)
    milestone.name = name
    milestone.insert()
places = ["Oslo", "Zürich", "Lyon", "King's Lynn", "Kraków", "Porto", "Turin", "Ghent", "東京"]
things = ["desks", "toner", "badges", "chairs", "headsets"]
for n, (place, thing) in enumerate((place, thing) for place in places for thing in things):
    ticket = Ticket(env)
    ticket.populate({"summary": f"Order {thing} for {place}", "reporter": "ada", "status": "new", "type": "task"})
    ticket.populate({"component": components[n % 3], "priority": "major", "owner": ("bob", "zoe")[n % 2]})
    ticket.insert()
for name in ("TravelPolicy", "OfficeHours", "Büroregeln"):
    page = WikiPage(env, name)
    page.text = f"= {name} =\nTo be written."
    page.save("ada", "First draft")
