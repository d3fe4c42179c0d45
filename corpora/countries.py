"""Countries, each with one main language, its nationality and some one-word cities.

Where a country has several languages, this is the most widely spoken or the national one.
Add new countries at the end: the order decides which pairs are held out.
"""

from typing import NamedTuple


class Country(NamedTuple):
    language: str
    nationality: str
    cities: list[str]


TABLE = """
India Hindi Indian Delhi Jaipur Lucknow
France French French Paris Lyon Marseille
Germany German German Berlin Munich Hamburg
Spain Spanish Spanish Madrid Seville
Italy Italian Italian Rome Milan Venice
Japan Japanese Japanese Tokyo Osaka Kyoto
China Chinese Chinese Beijing Shanghai
Russia Russian Russian Moscow
Brazil Portuguese Brazilian Rio Brasilia
Portugal Portuguese Portuguese Lisbon Porto
Mexico Spanish Mexican Cancun Guadalajara
England English English London Manchester
America English American Chicago Boston Washington
Australia English Australian Sydney Melbourne
Canada English Canadian Toronto Vancouver
Egypt Arabic Egyptian Cairo Alexandria
Korea Korean Korean Seoul Busan
Turkey Turkish Turkish Istanbul Ankara
Greece Greek Greek Athens
Poland Polish Polish Warsaw Krakow
Sweden Swedish Swedish Stockholm
Holland Dutch Dutch Amsterdam Rotterdam
Thailand Thai Thai Bangkok
Vietnam Vietnamese Vietnamese Hanoi
Kenya Swahili Kenyan Nairobi Mombasa
Pakistan Urdu Pakistani Karachi Islamabad
Iran Persian Iranian Tehran
Argentina Spanish Argentinian Rosario
Austria German Austrian Vienna Salzburg
Norway Norwegian Norwegian Oslo
Denmark Danish Danish Copenhagen
Finland Finnish Finnish Helsinki
Iceland Icelandic Icelandic Reykjavik
Ireland English Irish Dublin
Scotland English Scottish Edinburgh Glasgow
Hungary Hungarian Hungarian Budapest
Romania Romanian Romanian Bucharest
Bulgaria Bulgarian Bulgarian Sofia
Ukraine Ukrainian Ukrainian Kyiv
Czechia Czech Czech Prague
Croatia Croatian Croatian Zagreb
Serbia Serbian Serbian Belgrade
Israel Hebrew Israeli Haifa
Iraq Arabic Iraqi Baghdad
Morocco Arabic Moroccan Casablanca Rabat
Lebanon Arabic Lebanese Beirut
Bangladesh Bengali Bangladeshi Dhaka
Nepal Nepali Nepali Kathmandu
Indonesia Indonesian Indonesian Jakarta
Malaysia Malay Malaysian Malacca
Ethiopia Amharic Ethiopian Gondar
Colombia Spanish Colombian Bogota
Peru Spanish Peruvian Lima
Chile Spanish Chilean Santiago
Cuba Spanish Cuban Havana
"""
COUNTRIES = {
    name: Country(language, nationality, cities)
    for name, language, nationality, *cities in map(str.split, TABLE.strip().splitlines())
}
