"""Model-written lists of names that can stand in for each other."""

from tipover.lang.tags import AGENCIES

#: Common ones from many countries, which stand for nobody in particular.
SURNAMES: tuple[str, ...] = (
    "Miller",
    "Okafor",
    "Tanaka",
    "Rossi",
    "Novak",
    "Patel",
    "Garcia",
    "Lindqvist",
    "Haddad",
    "Chen",
)

#: Made up, so that they belong to no trade.
FIRMS = ("Halden", "Norvale", "Brightmoor", "Kestwick", "Marlowe", "Ashgrove", "Tarvin")


def _lists(listings: dict[str, str]) -> dict[str, tuple[str, ...]]:
    return {kind: tuple(names.split(",")) for kind, names in listings.items()}


KINDS = _lists(
    {
        "agency": ",".join(AGENCIES[:5]),
        "weekday": "Monday,Tuesday,Wednesday,Thursday,Friday",
        "weekend": "Saturday,Sunday",
        "European country": "France,Germany,Italy,Spain,Britain,Poland,Sweden,Norway,Portugal,Austria,Greece,Belgium",
        "Asian country": "China,Japan,India,Indonesia,Thailand,Vietnam,Malaysia,Pakistan,South Korea,Taiwan",
        "American country": "Canada,Mexico,Brazil,Argentina,Chile,Peru,Colombia,Venezuela",
        "African country": "Nigeria,Kenya,Egypt,Ghana,Morocco,Sudan,Uganda,Tanzania,South Africa",
        "European city": "London,Paris,Berlin,Rome,Madrid,Brussels,Vienna,Geneva,Amsterdam,Stockholm,Frankfurt",
        "Asian city": "Tokyo,Beijing,Seoul,Singapore,Hong Kong,Bangkok,Shanghai,Mumbai,Jakarta",
        "US city": "New York,Chicago,Boston,Seattle,San Francisco,Los Angeles,Dallas,Atlanta,Denver,Houston,Miami",
        "US state": "California,Texas,Florida,Ohio,Oregon,Michigan,Arizona,Colorado,Virginia",
        "software firm": "Microsoft,Oracle,IBM,Google,Adobe,SAP,Symantec,Yahoo",
        "hardware firm": "Dell,Sony,Samsung,Toshiba,Lenovo,Nokia,Motorola,Cisco,Siemens",
        "chip maker": "Intel,AMD,Nvidia,Qualcomm",
        "car maker": "Toyota,Ford,Honda,Volkswagen,Nissan,Renault",
        "bank": "Citigroup,HSBC,Barclays,UBS,JPMorgan",
        "retailer": "Walmart,Tesco,Costco,Sears,Kmart",
        "carrier": "Verizon,Vodafone,Sprint,T-Mobile",
        "browser": "Chrome,Firefox,Safari",
        "card": "Visa,Mastercard",
        "Middle Eastern country": "Iraq,Iran,Syria,Lebanon,Yemen,Kuwait,Saudi Arabia,Afghanistan",
        "Middle Eastern city": "Baghdad,Tehran,Damascus,Beirut,Cairo,Riyadh,Kabul,Basra",
        "small US city": "Springfield,Lakewood,Fairview,Greenville,Riverside,Oak Ridge,Cedar Falls,Pine Bluff",
        "music service": "Spotify,Deezer,Pandora,SoundCloud,Tidal,iTunes",
        "video service": "Netflix,YouTube,Hulu,Vimeo",
        "messenger": "WhatsApp,Telegram,Skype,Viber,WeChat",
        "social network": "Facebook,Twitter,Instagram,TikTok,Reddit,LinkedIn",
        "payment service": "PayPal,Venmo,Revolut,Klarna,Skrill",
        "online shop": "Amazon,eBay,Etsy,AliExpress,Zalando",
        "restaurant chain": "McDonald's,Starbucks,Burger King,KFC,Pizza Hut,Taco Bell",
        "courier": "FedEx,DHL,UPS,DPD",
        "airline": "Lufthansa,Ryanair,Qantas,Alitalia,JetBlue,easyJet",
        "oil firm": "Exxon,Chevron,BP,Gazprom,Yukos",
        "drug maker": "Pfizer,Merck,Novartis,AstraZeneca,Roche",
        "games console": "Xbox,PlayStation,Wii,GameCube",
        "editor": "VS Code,PyCharm,IntelliJ,Vim,Emacs",
        "Linux": "Ubuntu,Debian,Fedora,CentOS",
    }
)
#: A name that is most like these is left alone.
NOT_SWAPPED = _lists(
    {
        "team": "Arsenal,Real Madrid,Juventus,Bayern,Yankees,Red Sox,Lakers,Patriots,Ferrari,Notre Dame,Chelsea",
        "contest": "Olympics,World Cup,Champions League,NBA,NFL,Wimbledon,Grand Prix",
        "body": "United Nations,NATO,Congress,Pentagon,NASA,FBI,Hamas,European Union,OPEC,Republicans",
        "people": "American,Chinese,French,Russian,Iraqi,Indian,African,European,Muslim,English",
        "technology": "Internet,Web,Windows,Linux,Android,Java,Python,JavaScript,Bluetooth,Wi-Fi,PC",
    }
)
PLACES = tuple(kind for kind in KINDS if kind.endswith(("country", "city", "state")))
TIMES_AND_SOURCES = ("agency", "weekday", "weekend")
CITIES = tuple(name for kind, names in KINDS.items() if kind.endswith("city") for name in names)
