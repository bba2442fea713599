"""The words that make values and negations in each language. They are in lower case, with no accents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    months: str  # from January, with spaces between
    weekdays: str
    # The rest are regular expressions.
    at: str  # comes before an hour
    morning: str
    afternoon: str
    night: str
    negators: str
    contrasts: str  # end a negation, as "but" does
    idioms: str  # hold a negator, but deny nothing after them
    endings: str  # of a word's regular inflections


VOCABULARIES = {
    "en": Vocabulary(
        months="january february march april may june july august september october november december",
        weekdays="monday tuesday wednesday thursday friday saturday sunday",
        at="at",
        morning="morning",
        afternoon="afternoon|evening",
        night="night|tonight",
        negators="not|no|never|nothing|nobody|none|neither|nor|without|unable|impossible|non|un|"
        "instead of|rather than|other than|except|fail(?:s|ed)? to|yet to|unlikely|doubt",
        contrasts="but|however|so(?! sure)|because|since|although|though|while|until|till|unless|than",
        idioms=r"(?:non|un) \w+|not (?:to )?(?:worry|forget|hesitate|miss|only|be late|a problem)|"
        "not (?:have|need) to do anything|"
        "(?:no|without) (?:a |any )?(?:problems?|worries|trouble|issues?|doubt|delay)|"
        "(?:no|without) (?:extra |additional )?(?:charge|cost|fee)(?! of)|"
        "no need to worry|nothing to worry|never mind|(?<=why )not|(?<=can )not wait|(?<=or )not",
        endings="s|es|e|ed|ing",
    ),
    "es": Vocabulary(
        months="enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        weekdays="lunes martes miercoles jueves viernes sabado domingo",
        at="las?",
        morning="manana|madrugada",
        afternoon="tarde",
        night="noche",
        negators="no|nunca|jamas|nada|nadie|ningun[oa]?|ni|tampoco|sin|imposible|en (?:vez|lugar) de",
        contrasts="pero|sino|porque|aunque|asi que|hasta",
        idioms="no (?:se |te )?(?:preocupes?|olvides?|dudes?|hay problema|pasa nada|solo)|"
        "sin (?:problemas?|embargo|duda)|ningun problema|(?<=de )nada",
        endings="e?s|[aeo]s?|[aei]r(?:l[oae]s?|e|a[sn]?|emos|ia)?|[ai]d[oa]s?|ando|iendo|[aei]mos|[ae]n|aron",
    ),
    "fr": Vocabulary(
        months="janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
        weekdays="lundi mardi mercredi jeudi vendredi samedi dimanche",
        at="a",
        morning="matin",
        afternoon="apres midi|soir",
        night="nuit",
        negators=r"pas|non|jamais|rien|aucune?|ni|sans|impossible|au lieu d[eu]|ne(?=(?: \w+){1,3} plus\b)",
        contrasts="mais|parce|car|donc|cependant|avant",
        idioms="(?:pas de|aucun|sans) (?:probleme|souci)s?|(?<=inquietez )pas|(?<=oubliez )pas|"
        "(?<=hesitez )pas|(?<=de )rien",
        endings="[sx]|ee?s?|es?|er(?:a|ai|ons|ez|ont|ait)?|ez|ons|ent|ant|ai[st]|ie?s?|ir",
    ),
    "it": Vocabulary(
        months="gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
        "dicembre",
        weekdays="lunedi martedi mercoledi giovedi venerdi sabato domenica",
        at="alle",
        morning="mattin[ao]",
        afternoon="pomeriggio|sera",
        night="notte",
        negators="non|mai|niente|nulla|nessun[oa]?|neanche|senza|impossibile|invece di",
        contrasts="ma|pero|bensi|perche|quindi|fino",
        idioms="non (?:si |ti )?(?:preoccup(?:i|arti)|dimentichi|esiti|solo|c e problema)|"
        "(?:nessun|senza) problem[ai]",
        endings="h?[ei]|[ao]|[aei]re|[aei]rl[oaei]|[aiu]t[oaie]|[ae]ndo|iamo|[ao]no|[ei]r(?:o|a|emo|anno)",
    ),
    "pt": Vocabulary(
        months="janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
        weekdays="segunda terca quarta quinta sexta sabado domingo",
        at="as",
        morning="manha|madrugada",
        afternoon="tarde",
        night="noite",
        negators="nao|nunca|jamais|nada|ninguem|nenhuma?|nem|sem|impossivel|em vez de",
        contrasts="mas|porem|porque|embora|entao|ate|e sim",
        idioms="nao (?:se |te )?(?:preocupes?|esquecas?|hesite|(?:ha|tem) problema)|sem problemas?|"
        "(?<=de )nada",
        endings="e?s|[aeo]s?|[aei]r(?:ei|a|emos|ao)?|[ai]d[oa]s?|[aei]ndo|[aei]mos|[ae]m|ou|ei|aram|ao|oes",
    ),
}

# Each unit's name, and its spellings in all the languages.
CURRENCIES = {
    "dollar": r"\$|usd|(?:us )?dollars?|bucks|dolar(?:es)?|dollar[oi]",
    "euro": "€|eur|euros?",
    "pound": "£|gbp|pounds?|quid|libras?|livres?|sterlin[ae]",
    "real": "brl|real|reais",
    "peso": "pesos?",
    "rupee": "₹|inr|rupees?",
}
UNITS = {
    **CURRENCIES,
    "cent": "¢|cents?|pence|centavos?|centimos?|centimes?|centesim[oi]",
    "percent": "%|percent",
    "mg/kg": "(?:mg|milligrams?) (?:per )?(?:kg|kilo(?:gram)?)",
    "mcg": "mcg|[μu]g|microgramm?(?:[eoi]?s?|as?)",
    "mg": "mgs?|mill?igramm?(?:[eoi]?s?|as?)",
    "g": "g|gramm?(?:[eoi]?s?|as?)",
    "kg": "kgs?|kilos?|(?:k|ch|qu)ilogramm?(?:[eoi]?s?|as?)",
    "ml": "mls?|mill?ilit(?:ers?|r[eoi]s?)",
    "l": "lit(?:ers?|r[eoi]s?)|l(?! [a-z]{3})",  # French and Italian have an article l'
    "km": "km|(?:k|ch|qu)ilomet(?:ers?|r[eoi]s?)",
    "mile": "miles?",
    "second": "seconds?|secs?|secondes?|secondi|segundos",
    "minute": "minutes?|mins?|minut[oi]s?",
    "hour": "hours?|hrs?",
    "day": "days?|dias?|jours?|giorn[oi]",
    "week": "weeks?|semanas?|semaines?|settiman[ae]",
    "month": "months?|mes(?:es)?|mois|mes[ei]",
    "year": "years?|anos?|ans|ann[oi]",
}
