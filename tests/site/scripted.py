"""A scripted run of the street-light example, with one proposal of each outcome."""

LINE = {"code": "ENERGI-VEGLYS-EL", "quantity": 4386150, "unit_cost": 1.0}
APPROVE = {"verdict": "approve", "reason": "Regnestykket følger grunnlaget."}


def proposal(measure, claim, expression, measure_type="led-retrofit", **inputs):
    """Each input is its value and its source."""
    return {
        "measure": measure,
        "measure_type": measure_type,
        "rationale": "De eldste armaturene gir minst lys for strømmen, og må uansett byttes.",
        "citations": ["tiltak-led.md"],
        "affected_items": [LINE],
        "claimed_saving_nok": claim,
        "assumptions": [],
        "calculation": {
            "expression": expression,
            "inputs": [{"name": n, "value": v, "source": s} for n, (v, s) in inputs.items()],
        },
    }


LED = proposal(
    "LED-utskifting av de 2 500 eldste armaturene",
    445500,
    "punkter * watt * timer / 1000 * pris",
    punkter=(2500, "tiltak-led.md"),
    watt=(44, "tiltak-led.md"),
    timer=(4050, "tiltak-led.md"),
    pris=(1.0, "cost-baseline.json"),
)
DIMMING = proposal(
    "Adaptiv dimming ved lite trafikk",
    42525,
    "forbruk * andel * 0.5 * pris",
    "adaptive-dimming",
    forbruk=(708750, "tiltak-led.md"),
    andel=(0.12, "assumption"),
    pris=(1.0, "cost-baseline.json"),
)
GREEDY = proposal(
    "Halver hele strømforbruket", 2193075, "forbruk / 2", forbruk=(4386150, "tiltak-led.md")
)
REPLIES = {"proposer": [LED, DIMMING, GREEDY, GREEDY, GREEDY], "checker": [APPROVE, APPROVE]}
