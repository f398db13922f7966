"""What agencies call their columns, in the larger languages of western Europe, and in Japanese and Chinese.

Patterns are matched against `words_of(name)`: lower case, without accents, words apart.
"""

import re


def any_word(words: str) -> re.Pattern[str]:
    """A pattern for any of these space-separated words. `*` stands for more letters and `_` for an optional space."""
    return re.compile(r"\b(?:" + "|".join(words.split()).replace("*", r"\w*").replace("_", " ?") + r")\b")


ID = any_word("id no nbr num number nr numero nro num[ae]r nummer key ref reference code folio urn guid uuid identif*")
CASE = any_word(
    "incid* inc case crime complaint cmplnt report rpt event dr rd dc cc ccn occurrence go file record control "
    "caso carpeta denuncia hecho expediente bo boletim ocorrencia dossier affaire fall vorgang* zaak"
)
CASE_ID = any_word(
    "ccn crn urn folio aktenzeichen (?:incident|case|crime|report|complaint|event|cc|inci)(?:id|no|num|number|key)"
)
ROW_ID = any_word("object_id oid fid gid row* index cartodb* unnamed ogc esri* primary_key")

DATE = any_word(
    "*date* dt dat fecha* data* datum dia jour when timestamp month mes period* tatzeit* *年月日* *日付* *日期*"
)
CLOCK = any_word(
    "*time tm hour* hr hh hora* stunde uur franja heure* uhrzeit zeit tijd* "
    "ora tid *発生時* *時刻* *時間* *時段* *时间*"
)
OCCURRED = any_word(
    "occ* *occur* offen[cs]e* incident* crime committed event *hecho* *ocorrencia fato fait* "
    "tat* pleeg* cmplnt 発生* 發生* 发生*"
)
FROM = any_word("from* fr start* begin* first earliest inicio desde debut von anfang van 1 date1 始期")
TO = any_word(
    "to to(?:date|time) end end(?:date|time|ed|e) last latest until thru fin fim final hasta bis tot 2 poss* 終期"
)
REPORTED = any_word(
    "report* rpt* rep record* receiv* call(?:s|ed|time|date*)? dispatch* opened filed logged denuncia* "
    "registro *comunicacao bo plainte anzeige* melding*"
)
NOT_OCCURRENCE = any_word(
    "updat* upzdate edit* modif* creat* load* entered entry approv* clear* clos* arrest* birth* dob nacimiento "
    "nascimento naissance geburt* status dispos* export* extract* publish* arriv* assign* recover* court etl "
    "response duration elapsed"
)
YEAR = any_word("year yr yyyy ano anio annee jahr jaar anno ar")
MONTH = any_word("month mon mm mes mois monat maand mese manad")
DAY = any_word("day dd dia jour tag dag giorno")
MINUTE = any_word("minutes? min minutos?")
CALENDAR = any_word(
    "*week* dow doy wday quarter quart qtr season shift watch tour semana* semaine *wochentag* trimestre turno franja "
    "holiday daypart night* daylight"
)

LATITUDE = any_word("lat latitud* lattitude breite* *graden_noord *緯度* *纬度*")
LONGITUDE = any_word("lon lng long longitud* lange* laenge* lengte* *経度* *經度* *经度*")
NORTHING = any_word("y y_coord* coord(?:enada)?y north northing* norte hochwert geoy pointy")
EASTING = any_word("x x_coord* coord(?:enada)?x east easting* este rechtswert geox pointx")
MATCH = any_word("addr* match* geocod* geo precision accuracy level locator location_type loc_name quality")
ELSEWHERE = any_word("home residen* recover* arrest* station anchor centroid")

OFFENCE = any_word(
    "offen[cs]e* ofns off crime* crm delito* crimen* infraction* infracao natureza rubrica delikt* straftat* reato "
    "misdrijf delict brott* mci csi nibrs ucr iucr ibr fbi statute charge "
    "conducta primary_type general_code 手口 罪名 罪種 案類"
)
KIND = any_word("type typ tipo category categor* class* group nature kind art")
OFFENCE_VALUES = any_word(
    "burglar* theft* larceny robbery assault* vandalism homicide murder arson fraud shoplifting damage mischief "
    "break_(?:and_)?enter* hurto robo homicidio furto roubo vol cambriolage *einbruch* *diebstahl *inbraak furt[oi]"
)
SERIES = any_word("series serie pattern linkage")
OFFENDER_ID = any_word("(?:offender|perpetrator|suspect|arrestee)_(?:id|key|ref)")
_STREET = (
    "*address* *addr street direccion calle endereco logradouro adresse rue strasse adres "
    "straat indirizzo *町丁目* *住所* *地址* *地點*"
)
ADDRESS = any_word(f"{_STREET} block* location loc intersection")
STREET = any_word(_STREET)
"""Names that are an address even where its values have no number."""
CROSS_STREET = any_word("cross cross_(?:street|st)* x_street cruce entre_calle* esquina calle_2 street_2 querstra*")
DISTRICT = any_word(
    "district* dist precinct pct beat sector division area borough boro ward neighbo* hood zone zona barrio bairro "
    "comuna colonia alcaldia distrito quartier arrondissement pdq bezirk* stadtteil ortsteil wijk buurt lsoa* msoa* "
    "community region psa mcpp *警察署* *市区町村*"
)
GEOGRAPHY = any_word(
    "zip* post post_code postal* plz cep city town county state country municip* "
    "ciudad cidade ville tract census council "
    "subzone npu uf prefix suffix "
    "grid geo* coord* cross_street xcoord ycoord cluster reporting_area patrol station "
    "parks? hadevelopt *交番* *駐在所* *都道府県*"
)
NARRATIVE = any_word(
    "narrative* summary synopsis notes? comments? remarks? details? text context desc* mo modus relato resumen "
    "observac* historico recit sachverhalt"
)
MO = any_word(
    "mo mocodes? modus method* means entry exit poe moe premis* prem weapon* tool* force* propert* stolen taken "
    "target* ransack* alarm* occup* present dwelling building modalidad* arma* medio lugar bien tipo_local "
    "(?:location|loc|place)_(?:type|category|desc*|of) inside* attempt* atpt versuch tatmittel begehung* "
    "action* behaviou?r* approach disguise search* damage floor *発生場所* *施錠*"
)
BOOKKEEPING = any_word(
    "arrest* status outcome* dispos* resolution result* clear* solved closed case investigat* detective unit agency "
    "juris* falls_within reported report rpt record* source filed online priority cad calls? dispatch* updat* edit* "
    "modif* creat* approv* version part law_cat* felony severity level count counts total seq* number num nbr id key "
    "oid fid objectid index row* url link uuid guid is_(?:crime|traffic) crime_against group_a_b ext extension "
    "fingerprint* evidence dna booked recover* court charge* convict* sentence* unfounded verified precision accuracy "
    "conf confidence lvl "
    "score estado estatus captura* detenid* fiscalia agencia unidad competencia delegacia flagrante statut "
    "aufgeklart cantidad involvement value amount loss fuente fonte"
)
CODE = any_word("cd code codes cod codigo id key ky no")
DESCRIPTION = any_word("desc description descr descript descripcion descricao name nm text label libelle")

SUSPECT = any_word("susp* offender* perp* arrestee* sospechos* agresor* autor* imputado* suspeito* tater* verdachte*")
VICTIM = any_word("vic vict* vitima* complainant* comp opfer* geschadigt* slachtoffer* 被害者*")
SEX = any_word("sex gender sexo genero sexe geschlecht geslacht sesso *性別*")
AGE = any_word("age ages edad idade alter leeftijd eta *年齢*")
HEADCOUNT = any_word("count number_of num_of no_of num n suspects offenders victims cantidad")
AMOUNT = any_word("val valu* valor* amount amt cost price worth loss wert")
VEHICLE = any_word("vehicle* veh car vehiculo veiculo transport*")
