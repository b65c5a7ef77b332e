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

KINDS: dict[str, tuple[str, ...]] = {
    kind: tuple(names.split(","))
    for kind, names in {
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
    }.items()
}
