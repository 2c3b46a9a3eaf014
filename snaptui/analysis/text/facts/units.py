"""Units and currencies. Only exact conversions are listed, so months are not converted to days."""

from dataclasses import dataclass
from fractions import Fraction

# {base unit: {space-separated spellings: conversion factor}}. An underscore in a spelling represents a space.
_FACTORS_BY_BASE_UNIT: dict[str, dict[str, int | Fraction]] = {
    "seconds": {
        "ms millisecond milliseconds": Fraction(1, 1000),
        "s sec secs second seconds": 1,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "day days": 86400,
        "week weeks": 604800,
        "fortnight fortnights": 1209600,
    },
    "business days": {"business_day business_days working_day working_days": 1},
    "months": {"month months": 1, "yr yrs year years": 12, "decade decades": 120},
    "grams": {
        "µg μg mcg microgram micrograms": Fraction(1, 10**6),
        "mg milligram milligrams": Fraction(1, 1000),
        "g gram grams": 1,
        "kg kilo kilos kilogram kilograms": 1000,
        "tonne tonnes": 10**6,
    },
    "ounces": {"oz ounce ounces": 1, "lb lbs": 16},
    "pounds": {"pound pounds": 1},
    "metres": {
        "mm millimetre millimetres millimeter millimeters": Fraction(1, 1000),
        "cm centimetre centimetres centimeter centimeters": Fraction(1, 100),
        "m metre metres meter meters": 1,
        "km kilometre kilometres kilometer kilometers": 1000,
    },
    "inches": {"inch inches": 1, "ft foot feet": 12, "yd yard yards": 36, "mi mile miles": 63360},
    "litres": {
        "ml mL millilitre millilitres milliliter milliliters": Fraction(1, 1000),
        "l L litre litres liter liters": 1,
    },
    "teaspoons": {"tsp teaspoon teaspoons": 1},
    "tablespoons": {"tbsp tablespoon tablespoons": 1},
    "cups": {"cup cups": 1},
    "gallons": {"gal gallon gallons": 1},
    "percent": {"% percent per_cent pct": 1},
    "percentage points": {"percentage_point percentage_points": 1, "basis_point basis_points": Fraction(1, 100)},
    "°C": {"°C ℃ degrees_celsius degree_celsius degrees_C degrees_centigrade celsius": 1},
    "°F": {"°F ℉ degrees_fahrenheit degree_fahrenheit degrees_F fahrenheit": 1},
    "degrees": {"° degree degrees": 1},
    "times": {"times": 1},
    "km/h": {"km/h kph kmh kilometres_per_hour kilometers_per_hour kilometres_an_hour": 1},
    "mph": {"mph miles_per_hour miles_an_hour": 1},
    "watts": {"W watt watts": 1, "kW kilowatt kilowatts": 1000, "MW megawatt megawatts": 10**6},
    "kWh": {"kWh kilowatt-hour kilowatt-hours kilowatt_hours": 1},
    "volts": {"V volt volts": 1},
    "amps": {"mA milliamp milliamps": Fraction(1, 1000), "amp amps ampere amperes": 1},
    "hertz": {"Hz hertz": 1, "kHz kilohertz": 1000, "MHz megahertz": 10**6, "GHz gigahertz": 10**9},
    "pixels": {"px pixel pixels": 1},
    "calories": {"calorie calories": 1},
    # Sizes are not converted, because 1 GB can mean 1,000 or 1,024 MB.
    "bytes": {"byte bytes": 1},
    "KB": {"KB kB kilobyte kilobytes": 1},
    "MB": {"MB megabyte megabytes": 1},
    "GB": {"GB gigabyte gigabytes": 1},
    "TB": {"TB terabyte terabytes": 1},
    "Mbps": {"Mbps megabits_per_second": 1, "Gbps gigabits_per_second": 1000},
    "dollars": {"$ USD dollar dollars": 1, "¢ cent cents": Fraction(1, 100)},
    "euros": {"€ EUR euro euros": 1},
    "GBP": {"£ GBP": 1, "p pence": Fraction(1, 100)},
    "yen": {"¥ JPY yen": 1},
    "rupees": {"₹ INR rupee rupees": 1},
    **{name: {name: 1} for name in "psi bar kPa Pa kcal kJ rpm dB mAh IU Kb Mb Gb KiB MiB GiB CAD AUD CHF".split()},
}


@dataclass(frozen=True, slots=True)
class UnitConversion:
    base_unit: str
    factor: Fraction


UNITS = {
    spelling.replace("_", " "): UnitConversion(base_unit, Fraction(factor))
    for base_unit, factors in _FACTORS_BY_BASE_UNIT.items()
    for spellings, factor in factors.items()
    for spelling in spellings.split()
}


def is_case_sensitive(spelling: str) -> bool:
    return len(spelling) <= 2 or spelling != spelling.lower()
