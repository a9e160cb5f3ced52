# One project with its people, 60 issues and some logged time.
Redmine::DefaultData::Loader.load("en")
Setting.login_required = "1"
Setting.notified_events = []
admin = User.find_by!(login: "admin")
admin.update!(password: "field-pass-1", must_change_passwd: false)
User.current = admin

project = Project.create!(name: "Head Office", identifier: "office")
[%w[Ada Stone], %w[Bob Marsh], %w[Zoë Müller], ["Sean", "O'Neil"], %w[Ann Lee], %w[Joann Leeds]].each_with_index do |(first, last), n|
  user = User.create!(login: "user#{n}", firstname: first, lastname: last, mail: "user#{n}@office.example")
  Member.create!(project: project, user: user, roles: [Role.find_by!(name: "Developer")])
end

things = ["printer", "badge reader", "café machine", "projector", "door lock", "visitors' Wi-Fi"]
places = ["Oslo", "Zürich", "Lyon", "Porto", "Kraków", "Leeds", "Turin", "Ghent", "Malmö", "東京"]
places.product(things).each_with_index do |(place, thing), n|
  issue = Issue.create!(project: project, tracker: Tracker.sorted[n % 3], author: admin,
                        subject: "Repair the #{thing} in #{place}", priority: IssuePriority.sorted[n % 5 / 2])
  TimeEntry.create!(issue: issue, project: project, user: admin, hours: 1 + n % 4, activity: TimeEntryActivity.first,
                    spent_on: Date.new(2024, 3, 1) + n, comments: "Call-out #{700 + n}") if n < 20
end
