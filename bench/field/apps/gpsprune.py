"""GpsPrune 22 (Swing): an editor for GPS tracks, with a list of waypoints, a panel of details and many dialogs."""

from xml.etree import ElementTree

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

STOPS = {
    "Depot": (52.51, 13.38, 34),
    "Bäckerei": (52.52, 13.41, 41),
    "Town hall": (52.53, 13.39, 47),
    "Harbour": (52.54, 13.43, 29),
}
HEADINGS = ("Latitude", "Longitude", "Altitude")
SETTINGS = "prune.showmap=0\nprune.onlinemode=0\nprune.autosavesettings=0\nprune.languagecode=en\n"


def install(home):
    debian("gpsprune", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    write(copy.data / ".pruneconfig", SETTINGS)
    points = "".join(
        f'<wpt lat="{north}" lon="{east}"><ele>{height}</ele><name>{name}</name></wpt>\n'
        for name, (north, east, height) in STOPS.items()
    )
    write(ROUTES.path(copy), f'<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.0">\n{points}</gpx>\n')
    ROUTES.hand_out(copy, JOBS)


def waypoints(file):
    return [
        (point.findtext("{*}name"), (float(point.get("lat")), float(point.get("lon")), float(point.findtext("{*}ele"))))
        for point in ElementTree.parse(file).iterfind("{*}wpt")
    ]


def has_added(copy, values, _):
    added = values["name"], tuple(map(float, values["place"].split(",")))
    return waypoints(named_file(copy, values)) == [*STOPS.items(), added]


def has_table(copy, values, _):
    columns = {heading: [place[at] for place in STOPS.values()] for at, heading in enumerate(HEADINGS)}
    columns["Name"] = list(STOPS)
    del columns[values["omit"]]
    wanted = [";".join(map(str, row)) for row in (columns, *zip(*columns.values(), strict=True))]
    return named_file(copy, values).read_text(encoding="utf-8").splitlines() == wanted


def has_read(_, values, outputs):
    """Each detail is one label, such as "Altitude: 34 m", so it may be read with or without its first word."""
    north, east, height = STOPS[values["name"]]
    read = [str(outputs[heading.lower()]).removeprefix(f"{heading}: ") for heading in HEADINGS]
    return read == [str(north), str(east), f"{height} m"]


ROUTES = Documents("java -Duser.home=%data% -jar /usr/share/gpsprune/gpsprune.jar {}", ".gpx", waypoints)
OK = ("click", 'role=button[name="OK"]')
SAVE = [("fill", "label=File Name", "%file%"), ("click", 'role=button[name="Save"]')]
JOBS = [
    ROUTES.reading(
        "add-waypoint",
        [
            ("wait", "text=Harbour"),
            ("menu", "Point > Enter point coordinates"),
            ("fill", "label=Coordinates", "%place%"),
            ("fill", "label=Waypoint name", "%name%"),
            OK,
            ("menu", "File > Export GPX"),
            OK,
            *SAVE,
        ],
        has_added,
        record={"place": "52.55, 13.42, 38", "name": "Mill", "file": "%data%/monday.gpx"},
        replays=[
            {"place": "52.49, 13.36, 44", "name": "Gärtnerei", "file": "%data%/tuesday.gpx"},
            {"place": "52.56, 13.45, 51", "name": "仓库", "file": "%data%/Frühtour.gpx"},
        ],
        refused=[{"place": "behind the station", "name": "Kiosk", "file": "%data%/friday.gpx"}],
    ),
    ROUTES.reading(
        "save-as-text",
        [
            ("wait", "text=Harbour"),
            ("menu", "File > Save as text"),
            ("uncheck", "label=Save", "--row", "%omit%"),
            ("check", "label=Semicolon ;"),
            ("click", 'role=button[name="Finish"]'),
            *SAVE,
        ],
        has_table,
        record={"omit": "Altitude", "file": "%data%/stops.txt"},
        replays=[{"omit": "Name", "file": "%data%/unnamed.txt"}, {"omit": "Latitude", "file": "%data%/Längen.txt"}],
        refused=[{"omit": "Postcode", "file": "%data%/other.txt"}],
    ),
    ROUTES.reading(
        "read-waypoint",
        [
            ("click", "text=%name%"),
            *(("get", "text", f"text={heading}:", "--into", heading.lower()) for heading in HEADINGS),
        ],
        has_read,
        record={"name": "Town hall"},
        replays=[{"name": "Bäckerei"}, {"name": "Harbour"}],
        refused=[{"name": "Airport"}],
    ),
]
