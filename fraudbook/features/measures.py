"""Every general feature, with the words that state it. `{column}` is the column that it reads.

"Lately" is a card's or an identifier's whole window: see `Recipe`.
"""

NO_PAST = "the card has no earlier payment lately"
NO_USUAL = "the card has no usual amount yet"
#: By name, what to say of a value, and of a missing one.
Measures = dict[str, tuple[str, str]]

PAYMENT: Measures = {
    "amount": ("the amount is {value:,.2f}", ""),
    "amount.ratio": ("the amount is {value:.1f} times the card's usual", NO_USUAL),
    "amount.surprise": ("the amount is {value:+.1f} standard deviations for this card", NO_PAST),
    "time.hour": ("it was made at {clock}", ""),
    "time.weekday": ("it was made on a {weekday}", ""),
    "time.share": ("{value:.0%} of the card's recent payments were at this time of day", NO_PAST),
    "card.count": ("the card has made {payments} lately", ""),
    "card.count_1h": ("the card made {payments} in the hour before", ""),
    "card.count_6h": ("the card made {payments} in the 6 hours before", ""),
    "card.count_2d": ("the card made {payments} in the 2 days before", ""),
    "card.count_14d": ("the card made {payments} in the 14 days before", ""),
    "card.pace": ("the card is paying at {value:.1f} times its usual pace", NO_PAST),
    "card.age": ("the card's recent record goes back {wait}", NO_PAST),
    "card.since_last": ("the card's last payment was {wait} before", NO_PAST),
    "card.odd_hours_2d": ("the card made {payments} at odd hours in the 2 days before", ""),
    "card.frauds": ("the card has had {frauds} reported lately", ""),
    "card.usual": ("the card's usual amount is {value:,.2f}", NO_USUAL),
    "card.spikes_2d": ("the card made {payments} far above its usual in the 2 days before", ""),
    "card.spikes_7d": ("the card made {payments} far above its usual in the 7 days before", ""),
    "card.spikes_14d": ("the card made {payments} far above its usual in the 14 days before", ""),
    "card.spent_1h": ("the card spent {value:,.2f} in the hour before", ""),
    "card.spent_6h": ("the card spent {value:,.2f} in the 6 hours before", ""),
    "card.spent_2d": ("the card spent {value:,.2f} in the 2 days before", ""),
    "card.level_2d": (
        "the card's last 2 days' amounts are {value:.1f} times its norm",
        "the card was idle for the 2 days before",
    ),
    "card.last_amount": ("the card's last amount was {value:,.2f}", NO_PAST),
    "card.amount_before": (
        "the card's last amount but one was {value:,.2f}",
        "the card has at most one earlier payment lately",
    ),
}

NO_VALUE = "there is no {column} to compare with the card's own"
SHARE: Measures = {
    "share": ("{value:.0%} of the card's recent payments had this {column}", NO_VALUE)
}
#: A number, against the card's own habits.
NUMBER: Measures = {
    "from_usual": ("{column} is {side} the card's usual", NO_VALUE),
    "from_last": ("{column} is {side} the card's last", NO_VALUE),
}
QUANTITY: Measures = {"amount_over": ("the amount is {against} {column}", "{column} is missing")}
#: A category or an identifier, against the card's own habits.
NOVELTY: Measures = {
    "known_for": ("{first_use}", "the payment has no {column}"),
    "new_1d": ("the card made {payments} with a new {column} in the day before", ""),
}

UNSEEN, NONE = "no such {column} has been seen lately", "the payment has no {column}"
NO_RUN = "this {column} has no run of frauds"
#: An identifier's own record, over all cards.
IDENTIFIER: Measures = {
    "count": ("this {column} has had {payments} lately", NONE),
    "count_1d": ("this {column} had {payments} in the day before", NONE),
    "age": ("this {column}'s recent record goes back {wait}", UNSEEN),
    "since_last": ("this {column} was last seen {wait} before", UNSEEN),
    "other_cards": ("this {column} has been used with {other_cards} lately", NONE),
    "amount_ratio": ("the amount is {value:.1f} times this {column}'s usual", UNSEEN),
    "frauds": ("this {column} has had {frauds} reported lately", NONE),
    "risk": ("about {value:.0%} of this {column}'s settled payments were fraud lately", NONE),
    "risk_7d": ("about {value:.0%} of this {column}'s last settled week was fraud", NONE),
    "run": ("this {column} has had {frauds} since its last genuine payment", NONE),
    "run_age": ("this {column}'s run of frauds began {wait} before", NO_RUN),
    "run_max_age": ("this {column} was last known to be clean {wait} before", NO_RUN),
    "run_amount": ("this {column}'s run of frauds has amounts near {value:,.0f}", NO_RUN),
    "run_calm": ("this {column}'s run has {frauds} on cards that were behaving normally", NONE),
}
#: A category's use by all cards in the day before, which follows the market with no label.
DEMAND: Measures = {
    "count_1d": ("{payments} had this {column} in the day before", NONE),
    "amount_ratio": (
        "the amount is {value:.1f} times the usual for this {column}",
        "no payment had this {column} in the day before",
    ),
}
#: A column that the model reads directly.
AGREEMENT = ("{column} {agree}", "one of {column} is missing")
ITSELF = ("{column} is {given}", "{column} is missing")
