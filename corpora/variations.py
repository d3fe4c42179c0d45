"""More patterns for make_everyday.py: very short facts, and loosely built sentences.

In the short facts the language comes right after the place. A network learns those first, and then
needs far fewer steps to learn to carry a place across a gap. The loose sentences teach it to carry
one past any words at all.
"""

SHORT_FACTS = [
    "{place} speaks {language}.",
    "in {place} {people|they|we|I} speak {language}.",
    "in {place}, {language} is spoken.",
]
# Other names of countries, and more of their well-known cities.
MORE_PLACES = {
    "India": ["Mumbai", "Agra"],
    "America": ["New York", "Los Angeles", "California", "Texas", "the USA", "the United States"],
    "England": ["the UK", "Britain", "Liverpool", "Oxford"],
    "Holland": ["the Netherlands"],
    "Spain": ["Barcelona", "Valencia"],
    "Germany": ["Frankfurt", "Cologne"],
    "Italy": ["Naples", "Florence"],
    "Brazil": ["Sao Paulo"],
    "Argentina": ["Buenos Aires"],
    "Korea": ["South Korea"],
    "Pakistan": ["Lahore"],
}
# Each of these is written too seldom to be learned, so it teaches what an unknown place is worth.
SMALL_TOWNS = {
    "France": "Nantes Dijon Rouen", "Germany": "Bremen Kassel", "Italy": "Parma Bari",
    "Japan": "Nara Sendai", "China": "Wuhan Harbin", "Russia": "Omsk Tomsk", "Egypt": "Aswan Luxor",
    "India": "Kanpur Bhopal", "Spain": "Toledo Burgos", "England": "Leeds Derby",
    "Greece": "Patras", "Poland": "Lublin", "Turkey": "Bursa", "Sweden": "Uppsala",
    "Portugal": "Braga",
    "Kenya": "Kisumu", "Holland": "Utrecht", "Korea": "Daegu", "Iran": "Shiraz", "Norway": "Bergen",
}  # fmt: skip

# Each list has a few common words, then rare ones. The demo leaves rare words out of its
# vocabulary, so it meets the unknown word in every part of a sentence, and learns to read past it.
COMMON_AND_RARE = {
    "someone": (
        "wife husband boss partner grandfather mum dad classmate colleague",
        "nephew niece landlord dentist tutor flatmate coach barber godmother stepson lodger "
        "mentor tailor fiancee assistant nanny penfriend plumber",
    ),
    "named": (
        "Tom Peter Mary Ali",
        "Ingrid Kofi Lucia Hassan Yuki Boris Chloe Mateo Noor Oscar Greta Tariq Elena Felix Amara",
    ),
    "worker": (
        "student teacher doctor nurse driver cook writer child",
        "pilot baker lawyer sailor painter miner waiter chemist banker diplomat mechanic "
        "journalist librarian singer soldier tourist",
    ),
    "dwelt": (
        "lived stayed worked taught arrived married retired",
        "trained served lodged camped volunteered performed toured remained resided wandered "
        "preached farmed graduated enrolled landed",
    ),
    "abode": (
        "home hometown village company university birthplace",
        "cottage workshop bakery studio orchard cabin clinic factory college vineyard apartment "
        "firm hostel",
    ),
    "surely": (
        "also still only all both really just now naturally probably always mostly",
        "gladly rarely proudly happily certainly obviously generally normally gradually "
        "eventually easily slowly soon mainly simply clearly constantly",
    ),
    "fine": (
        "fluent good perfect basic some",
        "decent flawless broken simple formal elegant rusty passable proper beautiful everyday "
        "conversational colloquial",
    ),
    "uses": (
        "spoke learned studied used knew taught wrote read heard understood",
        "mastered practised chose preferred absorbed acquired whispered shouted revised "
        "remembered translated tried",
    ),
    "chat": (
        "talk speak write read think dream sing count",
        "chat joke argue pray gossip bargain converse communicate reply text lecture",
    ),
    "matter": (
        "lessons books signs films songs meetings",
        "lectures menus newspapers exams forms letters prayers jokes contracts sermons",
    ),
    "chief": ("main official national", "usual chief dominant standard principal traditional"),
    "hence": (
        "so so so and therefore then thus",
        "hence consequently accordingly unsurprisingly afterwards nowadays meanwhile",
    ),
}

LOOSE_LISTS = {
    "period": ["{two|three|ten|many|some} {years|months|weeks}", "a {year|while|long time}"],
    "time": [
        "for {period}", "{period} ago", "since {last year|the summer|childhood}", "{then}",
        "as a {worker}", "when {they} {was} {young|little|ten|a {worker}}",
        "with {their} {someone}",
        "with {their} {family} and {a {pet}|{their} {family}}", "most of {their} life", "right now",
        "for {work|a job|a holiday|{their} studies}", "at the moment", "at a {place_in_town}",
    ],
    "there": [
        "{who} {dwelt} in {place}", "{who} {dwelt} in {place}", "{who} {surely} live{s} in {place}",
        "{who} {{is}|{was}|work{s} as} a {worker} {in|from} {place}",
        "{their} {abode} {is|was} {in|near} {place}", "{place} is {their} {home|{abode}}",
        "{place} is where {they} {live{s}|grew up|{dwelt}}", "{who} {love|like|know}{s} {place}",
        "{who} {met|know{s}|{has}} a {worker} {in|from} {place}",
        "{who} {studied|taught|teach{e}{s}} {subject} in {place}",
        "{who} {moved|flew|went back|came|{is} going} to {place}",
        "{who} {{is}|come{s}} from {place}", "{who} {grew up|{was} born|live{s}} in {place}",
    ],
    "lead": [
        "{after|while|before} {living|working|a year|{period}} in {place},",
        "{when|if|since|now that} {there},", "{being|coming} from {place},",
        "{back|here|at home|at school|as a {worker}} in {place}{|,}",
    ],
    "link": [
        " and", " and", ".", ".", ", {hence}", ". {hence},", ", and {hence}", ", but", ", where",
        ". {this|that} is {why|how|where}", ", which {is why|means}", " and of course",
        "{.| and} {at work|at school|at home|these days|there|every day|today|now}",
    ],
    "says": [
        "{they} speak{s}", "{they} {surely} speak{s}", "{they} {surely} {uses}", "{they} {uses}",
        "{they} {speak{s}|spoke|know{s}} {only|mostly|a little|a bit of|very good|{fine}|{fine}}",
        "{they} {chat}{s} {|{often} |to {their} {family} |with {their} {someone} }in",
        "{{their}|the|all the} {matter} {are|were} in",
        "{they} {can|could|should|would like to|cannot|started to|tried to} "
        "{speak|learn|{chat} in}",
        "{their} {someone} {speaks|{uses}}", "{the|all} {children|students|people} {speak|{uses}}",
        "{their} {|best |native |home |own }{language|tongue} {is|was}", "{their} {matter} are in",
        "{they} {is} {|{surely} }{learning|speaking|fluent in|taking lessons in}",
    ],
}  # fmt: skip
LOOSE = [
    "{there}{link} {says} {language}.",
    "{there} {time}{link} {says} {language}.",
    "{there} {time}{link} {says} {language}.",
    "{time}{|,} {there}{link} {says} {language}.",
    "{there} and {speak{s}|{surely} speak{s}|{uses}|speak{s} {fine}} {language}.",
    "{lead} {says} {language}.",
    "{{the|the {chief}} language {of|in|used in} {place} is|{lead} {says}} {language}.",
    "{there}. {aside} {says} {language}.",
    "{there} {time}. {aside} {says} {language}.",
]
