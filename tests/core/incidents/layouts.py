"""Invented incidents under the headers and conventions of many agencies' exports.

Each column is `name=maker` or `name=maker>role`; a column with no role stated must be ignored.
"""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

LAYOUTS = {
    "chicago": (
        "ID=row|Case Number=case>incident_id|Date=from:%m/%d/%Y %I:%M:%S %p>occurred_from|Block=address>address|"
        "IUCR=means#|Primary Type=offence>offence|Description=means>mo|Location Description=premises>mo|Arrest=flag|"
        "Domestic=flag>mo|Beat=beat|District=zone#>district|Ward=zone#|Community Area=beat|FBI Code=offence#|"
        "X Coordinate=x|Y Coordinate=y|Year=from:%Y|Updated On=reported:%m/%d/%Y %I:%M:%S %p|Latitude=lat>latitude|"
        "Longitude=lon>longitude|Location=pair"
    ),
    "seattle": (
        "Report Number=case>incident_id|Offense ID=row|Offense Start DateTime=from:%m/%d/%Y %I:%M:%S %p>occurred_from|"
        "Offense End DateTime=to:%m/%d/%Y %I:%M:%S %p>occurred_to|Report DateTime=reported:%m/%d/%Y %I:%M:%S %p|"
        "Group A B=letter|Crime Against Category=letter|Offense=offence>offence|Offense Code=offence#|"
        "Precinct=zone#|Sector=zone#|Beat=beat|MCPP=zone>district|100 Block Address=address>address|"
        "Longitude=lon>longitude|Latitude=lat>latitude"
    ),
    "san francisco": (
        "Incident Datetime=from:%Y/%m/%d %I:%M:%S %p>occurred_from|Incident Date=from:%Y/%m/%d|"
        "Incident Time=from:%H:%M|Incident Year=from:%Y|Incident Day of Week=from:%A|"
        "Report Datetime=reported:%Y/%m/%d %I:%M:%S %p|Row ID=row|Incident ID=row|Incident Number=case>incident_id|"
        "CAD Number=row|Report Type Code=letter|Filed Online=flag|Incident Code=means#|"
        "Incident Category=offence>offence|Incident Subcategory=offence|Incident Description=means>mo|"
        "Resolution=status|Intersection=address>address|CNN=row|Police District=zone>district|"
        "Supervisor District=zone#|Latitude=lat>latitude|Longitude=lon>longitude|Point=wkt|"
        "Invest In Neighborhoods (IIN) Areas=zone#"
    ),
    "toronto": (
        "X=x|Y=y|OBJECTID=row|EVENT_UNIQUE_ID=case>incident_id|REPORT_DATE=reported:%Y/%m/%d 05:00:00+00|"
        "OCC_DATE=from:%Y/%m/%d 05:00:00+00>occurred_from|REPORT_YEAR=reported:%Y|REPORT_HOUR=reported:%H|"
        "OCC_YEAR=from:%Y|OCC_MONTH=from:%B|OCC_DAY=from:%d|OCC_DOY=from:%j|OCC_DOW=from:%A|"
        "OCC_HOUR=from:%H>time_from|DIVISION=zone#|LOCATION_TYPE=premises>mo|PREMISES_TYPE=sort|UCR_CODE=offence#|"
        "UCR_EXT=offence#|OFFENCE=offence>offence|HOOD_158=beat|NEIGHBOURHOOD_158=zone>district|"
        "LONG_WGS84=lon>longitude|LAT_WGS84=lat>latitude"
    ),
    "baltimore": (
        "RowID=row|CCNumber=case>incident_id|CrimeDateTime=utc:%Y/%m/%d %H:%M:%S+00>occurred_from|CrimeCode=offence#|"
        "Description=offence>offence|Inside_Outside=letter>mo|Weapon=means>mo|Post=beat|Gender=sex|Age=age|Race=race|"
        "Ethnicity=race|Location=address>address|New_District=zone>district|Latitude=lat>latitude|"
        "Longitude=lon>longitude|GeoLocation=pair|PremiseType=premises>mo|Total_Incidents=one"
    ),
    "denver": (
        "incident_id=case>incident_id|offense_id=row|offense_code=offence#|offense_code_extension=letter|"
        "offense_category_id=offence>offence|first_occurrence_date=from:%m/%d/%Y %I:%M:%S %p>occurred_from|"
        "last_occurrence_date=to:%m/%d/%Y %I:%M:%S %p>occurred_to|reported_date=reported:%m/%d/%Y %I:%M:%S %p|"
        "incident_address=address>address|geo_x=x|geo_y=y|geo_lon=lon>longitude|geo_lat=lat>latitude|"
        "district_id=zone#|neighborhood_id=zone>district|is_crime=one|is_traffic=flag|victim_count=one"
    ),
    "philadelphia": (
        "the_geom=hex|cartodb_id=row|objectid=row|dc_dist=zone#|psa=beat>district|"
        "dispatch_date_time=utc:%Y-%m-%d %H:%M:%S+00>occurred_from|dispatch_date=from:%Y-%m-%d|"
        "dispatch_time=from:%H:%M:%S>time_from|hour=from:%H|dc_key=case>incident_id|location_block=address>address|"
        "ucr_general=offence#|text_general_code=offence>offence|point_x=lon|point_y=lat|lat=lat>latitude|"
        "lng=lon>longitude"
    ),
    "dallas": (
        "Incident Number w/year=case>incident_id|Year of Incident=from:%Y|Service Number ID=row|Watch=shift|"
        "Call (911) Problem=letter|Type of Incident=offence>offence|Type  Location=premises>mo|"
        "Incident Address=address>address|Apartment Number=beat|Division=zone>district|Target Area Action Grids=zone|"
        "Date1 of Occurrence=from:%Y-%m-%d 00:00:00.0000000>occurred_from|Day1 of the Week=from:%a|"
        "Time1 of Occurrence=from:%H:%M>time_from|Date2 of Occurrence=to:%Y-%m-%d 00:00:00.0000000>occurred_to|"
        "Time2 of Occurrence=to:%H:%M>time_to|Date of Report=reported:%Y-%m-%d %H:%M:%S|"
        "Offense Entered Time=reported:%H:%M|Call Received Date Time=reported:%Y-%m-%d %H:%M:%S|"
        "Person Involvement Type=letter|Victim Name=name|Victim Race=race|Victim Gender=sex|"
        "Victim Home Address=address|Responding Officer #1 Name=name|Assisting Officer Badge No=beat|"
        "Element Number Assigned=letter|Investigating Unit 1=letter|Offense Status=status|UCR Disposition=status|"
        "Modus Operandi (MO)=story>narrative|Hate Crime=flag|Weapon Used=means>mo|X Coordinate=x|Y Cordinate=y|"
        "Location1=addressed_pair>point"
    ),
    "washington": (
        "X=lon|Y=lat|CCN=case>incident_id|REPORT_DAT=reported:%Y/%m/%d %H:%M:%S+00|SHIFT=shift|METHOD=means>mo|"
        "OFFENSE=offence>offence|BLOCK=address>address|XBLOCK=x|YBLOCK=y|ANC=zone|DISTRICT=zone#>district|BID=zone|"
        "LATITUDE=lat>latitude|LONGITUDE=lon>longitude|START_DATE=utc:%Y/%m/%d %H:%M:%S+00>occurred_from|OBJECTID=row"
    ),
    "boston": (
        "INCIDENT_NUMBER=case>incident_id|OFFENSE_CODE=offence#|OFFENSE_DESCRIPTION=offence>offence|"
        "DISTRICT=zone#>district|REPORTING_AREA=beat|SHOOTING=flag>mo|OCCURRED_ON_DATE=from:%Y-%m-%d %H:%M:%S>"
        "occurred_from|YEAR=from:%Y|MONTH=from:%m|HOUR=from:%H|UCR_PART=letter|STREET=address>address|"
        "Lat=lat>latitude|Long=lon>longitude|Location=pair"
    ),
    "mexico city": (
        "anio_inicio=reported:%Y|mes_inicio=reported:%m|fecha_inicio=reported:%Y-%m-%d|hora_inicio=reported:%H:%M:%S|"
        "anio_hecho=from:%Y|fecha_hecho=from:%d/%m/%Y>occurred_from|hora_hecho=from:%H:%M:%S>time_from|"
        "delito=offence>offence|competencia=letter|fiscalia=letter|agencia=letter|unidad_investigacion=letter|"
        "alcaldia_hecho=zone>district|latitud=lat>latitude|longitud=lon>longitude"
    ),
    "sao paulo": (
        "NOME_DELEGACIA=zone|NUM_BO=case>incident_id|ANO_BO=reported:%Y|DATA_REGISTRO=reported:%d/%m/%Y|"
        "DATA_OCORRENCIA_BO=from:%d/%m/%Y>occurred_from|HORA_OCORRENCIA_BO=from:%H:%M>time_from|DESC_PERIODO=shift|"
        "DESCR_SUBTIPOLOCAL=premises>mo|BAIRRO=zone>district|LOGRADOURO=address>address|LATITUDE=lat,>latitude|"
        "LONGITUDE=lon,>longitude|NATUREZA_APURADA=offence>offence|COR_CUTIS=letter|FLAG_FLAGRANTE=flag"
    ),
    "buenos aires": (
        "id-mapa=case>incident_id|anio=from:%Y|dia=from:%A|fecha=from:%Y-%m-%d>occurred_from|franja=from:%H>time_from|"
        "tipo=offence>offence|uso_arma=flag>mo|uso_moto=flag>mo|barrio=zone>district|comuna=zone#|"
        "latitud=lat>latitude|longitud=lon>longitude|cantidad=one"
    ),
    "montreal": (
        "CATEGORIE=offence>offence|DATE=from:%Y-%m-%d>occurred_from|QUART=shift|PDQ=zone#>district|X=x|Y=y|"
        "LONGITUDE=lon>longitude|LATITUDE=lat>latitude"
    ),
    "berlin": (
        "Vorgangsnummer=case>incident_id|ANGELEGT_AM=reported:%d.%m.%Y|TATZEIT_ANFANG_DATUM=from:%d.%m.%Y>"
        "occurred_from|TATZEIT_ANFANG_STUNDE=from:%H>time_from|TATZEIT_ENDE_DATUM=to:%d.%m.%Y>occurred_to|"
        "TATZEIT_ENDE_STUNDE=to:%H>time_to|LOR=beat|SCHADENSHOEHE=age|VERSUCH=flag>mo|DELIKT=offence>offence|"
        "Staatsangehörigkeit=letter|Breitengrad=lat,>latitude|Längengrad=lon,>longitude"
    ),
    "records system": (
        "CaseNo=case>incident_id|DateFrom=from:%d-%b-%y>occurred_from|TimeFrom=from:%H%M>time_from|"
        "DateTo=to:%d-%b-%y>occurred_to|TimeTo=to:%H%M>time_to|Crime=offence>offence|POE=premises>mo|MOE=means>mo|"
        "Items=items>codes|Narrative=story>narrative|Complainant=name|Owner=name|Phone=phone|Ref2=phone|"
        "SuspectDescription=story|Grp=race|Cleared=flag|PatternNo=letter>series|Shape=wkt>point"
    ),
    "no telling names": (
        "a=case>incident_id|b=from:%Y-%m-%d %H:%M>occurred_from|c=lat>latitude|d=lon>longitude|e=means>mo|f=means#|"
        "g=zone|h=race|i=status|j=from:%A|k=shift|l=from:%B|m=name|n=premises>mo"
    ),
}

_OFFENCES = ["Burglary", "Robbery", "Theft from vehicle", "Criminal damage"]
_MEANS = ["Pried", "Smashed glass", "Kicked", "Unlocked", "Picked lock", "Drilled"]
_PREMISES = ["House", "Apartment", "Shop", "Office", "Garage, private", "School"]


def incidents(count=300):
    """The facts behind every layout."""
    rng = random.Random(1)
    for number in range(count):
        start = datetime(2023, 1, 1) + timedelta(days=rng.randrange(300), minutes=rng.randrange(420, 1560, 5))
        yield {
            "number": number,
            "from": start,
            "to": start + timedelta(hours=rng.randrange(9)),
            "reported": start + timedelta(days=2, minutes=rng.randrange(5000)),
            "utc": start.replace(tzinfo=ZoneInfo("America/Chicago")).astimezone(UTC),
            "lat": round(41.8 + rng.random() / 10, 6),
            "lon": round(-87.8 + rng.random() / 10, 6),
            "offence": rng.choice(_OFFENCES),
            "means": rng.choice(_MEANS),
            "premises": rng.choice(_PREMISES),
        }


def export(layout):
    """A layout's rows, header first, and the role that each column should get."""
    columns = [column.split("=", 1) for column in LAYOUTS[layout].split("|")]
    rng = random.Random(2)
    rows = [[_cell(spec.partition(">")[0], facts, rng) for _, spec in columns] for facts in incidents()]
    roles = {" ".join(name.split()): spec.partition(">")[2] or "ignored" for name, spec in columns}
    return [[name for name, _ in columns], *rows], roles


def _cell(maker, facts, rng):
    name, _, pattern = maker.partition(":")
    if pattern:
        return facts[name].strftime(pattern)
    lat, lon = facts["lat"], facts["lon"]
    zone = (lat > 41.85) * 2 + (lon > -87.75)
    address = f"{rng.randrange(1, 99)}00 {rng.choice(['OAK', 'ELM', 'MILL'])} ST"
    makers = {
        "row": 7_000_000 + facts["number"],
        "case": f"HZ23{facts['number']:05}",
        "lat,": str(lat).replace(".", ","),
        "lon,": str(lon).replace(".", ","),
        "x": round((lon + 90) * 400_000),
        "y": round(lat * 45_000),
        "pair": f"({lat}, {lon})",
        "wkt": f"POINT ({lon} {lat})",
        "addressed_pair": f"{address}\nTOWN, IL 60000\n({lat}, {lon})",
        "hex": f"0101000020E6{rng.getrandbits(128):X}",
        "address": address,
        "zone": ["Southwest", "Southeast", "Northwest", "Northeast"][zone],
        "zone#": zone + 11,
        "beat": 100 + int((lat - 41.8) * 40) * 10 + int((lon + 87.8) * 30),
        "offence#": 100 * _OFFENCES.index(facts["offence"]) + 220,
        "means#": f"06{_MEANS.index(facts['means'])}0",
        "sort": "Home" if facts["premises"] in _PREMISES[:2] else "Other",
        "shift": ["Early", "Middle", "Late"][facts["from"].hour // 8],
        "flag": rng.choice(["true", "false"]),
        "letter": rng.choice("PQR"),
        "one": 1,
        "status": rng.choice(["Open", "Closed", "Cleared by arrest"]),
        "sex": rng.choice("MF"),
        "age": rng.randrange(10, 90),
        "race": rng.choice(["White", "Black", "Hispanic", "Asian"]),
        "name": f"{rng.choice(['ALPHA', 'BRAVO', 'DELTA'])}{rng.choice('ABCDEFGH')}, {rng.choice('ABCDEFGH')}",
        "phone": f"555-01{rng.randrange(10)}-{rng.randrange(1000, 9999)}",
        "items": ", ".join(rng.sample(["Cash", "Laptop", "Gold chain", "Tools"], rng.randint(1, 3))),
        "story": " ".join(rng.choices(["rear", "door", "was", "forced", "and", "cash", "taken", "from", "desk"], k=12)),
    }
    return (facts | makers)[maker]
