"""The languages that a caller can speak: its own few lines in each, and the stock phrases that it knows."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    voice: str  # the default
    hello: str
    say_again: str
    still_here: str
    not_right: str  # to a wrong read-back
    what: str  # a cut-in that asks for a repeat
    backchannels: tuple[str, ...]
    # What an agent says, with "|" between the phrases. For English, `phrases.py` knows the last two.
    requests: str  # mark a question that was written or recognised with no question mark
    asks_to_repeat: str
    goodbyes: str
    conjunctions: tuple[str, str]  # "and" and "or"
    confirms: str  # asks whether it has a value right
    offers: str  # mark a value as the agent's own proposal
    idle_prompts: str = ""
    holding_lines: str = ""


LANGUAGES = {
    "en": Language(
        "English",
        "f-us",
        "Hello?",
        "Sorry, could you say that again?",
        "Yes, I'm still here.",
        "No, that's not right.",
        "Sorry, what was that?",
        ("Mm-hmm.", "Okay.", "Right."),
        "what|which|who|when|can you|could you|can I|may I|please|"
        "tell me|let me know|give me|say|again|press|enter|need",
        "didn't catch|did not catch|didn't quite|didn't get that|didn't get your|didn't understand|"
        "did not understand|didn't hear|couldn't hear|missed that|say that again|say it again|once more|"
        "one more time|you repeat|please repeat|try again|come again",
        "goodbye|bye|have a good day|have a great day|have a nice day|have a wonderful day",
        ("and", "or"),
        "that right|this right|sound right|it right|correct|confirm|did I get|did I hear|I heard|you said|"
        "did you say|read that back|read it back|to be sure|make sure|double check",
        "instead|how about|what about|closest|nearest|earliest|next available|unfortunately|afraid|only have|"
        "that okay|that alright|that all right|by the way",
    ),
    "es": Language(
        "Spanish",
        "f-es",
        "¿Hola?",
        "Perdone, ¿puede repetirlo?",
        "Sí, sigo aquí.",
        "No, no es correcto.",
        "Perdone, ¿cómo dice?",
        ("Mm-hmm.", "Ajá.", "Claro."),
        "cuál|cómo|puede|podría|por favor|dígame|diga|pulse|marque|necesito|de nuevo",
        "repetir|repetirlo|repita|otra vez|no le he entendido|no he entendido|no entendí|no le entendí",
        "adiós|hasta luego|hasta pronto|que tenga un buen día",
        ("y", "o"),
        "correcto|confirmar|confirmo|ha dicho|verdad",
        "en su lugar|qué tal|lamentablemente|más cercano",
        "sigue ahí|sigues ahí|está ahí|sigue en línea|me oye|me escucha",
        "un momento|un momentito|un segundo|espere|déjeme comprobar|déjeme ver|voy a comprobar|voy a revisar",
    ),
    "fr": Language(
        "French",
        "f-fr",
        "Allô ?",
        "Pardon, pouvez-vous répéter ?",
        "Oui, je suis toujours là.",
        "Non, ce n'est pas ça.",
        "Pardon, vous dites ?",
        ("Mm-hmm.", "D'accord.", "Ouais."),
        "quel|quelle|pouvez|pourriez|veuillez|plaît|dites|tapez|appuyez|besoin",
        "répéter|répétez|encore une fois|pas compris|pas bien compris|pas entendu|pas bien entendu",
        "au revoir|à bientôt|bonne journée|bonne soirée",
        ("et", "ou"),
        "correct|exact|bien ça|bien cela|confirmer|vous avez dit",
        "à la place|plutôt|malheureusement|plus proche",
        "toujours là|encore là|toujours en ligne|vous m'entendez",
        "un instant|un moment|une seconde|patientez|patienter|ne quittez pas|je vérifie|je regarde",
    ),
    "it": Language(
        "Italian",
        "f-it",
        "Pronto?",
        "Scusi, può ripetere?",
        "Sì, sono ancora qui.",
        "No, non è corretto.",
        "Scusi, come ha detto?",
        ("Mm-hmm.", "Certo.", "Va bene."),
        "qual|quale|può|potrebbe|per favore|dica|prema|digiti|bisogno|di nuovo",
        "ripetere|ripeta|ancora una volta|non ho capito|non ho sentito",
        "arrivederci|a presto|buona giornata|buona serata",
        ("e", "o"),
        "corretto|giusto|esatto|confermare|conferma|ha detto",
        "invece|che ne dice|purtroppo|più vicino",
        "ancora lì|ancora in linea|ci sei ancora|mi sente",
        "un momento|un attimo|un secondo|attenda|controllo subito|verifico|resti in linea",
    ),
    "pt": Language(
        "Portuguese",
        "f-pt",
        "Alô?",
        "Desculpe, pode repetir?",
        "Sim, ainda estou aqui.",
        "Não, não está certo.",
        "Desculpe, como disse?",
        ("Mm-hmm.", "Certo.", "Tá bom."),
        "qual|pode|poderia|por favor|diga|informe|digite|pressione|preciso|de novo",
        "repetir|repita|mais uma vez|não entendi|não percebi|não ouvi",
        "adeus|tchau|até logo|até breve|tenha um bom dia",
        ("e", "ou"),
        "correto|está certo|confirmar|confirma|você disse",
        "em vez|que tal|infelizmente|mais próximo",
        "ainda está aí|está aí|ainda está na linha|está me ouvindo",
        "um momento|um instante|um segundo|aguarde|vou verificar|deixe-me verificar",
    ),
}

_COMMON_WORDS = {
    "English": "the is it's i i'd i'm my you your to and of for please yes would like that this what with",
    "Spanish": "el la los es mi me yo un una y de por para favor sí quiero quisiera que con hola gracias",
    "French": "le la les est c'est je mon ma un une et de pour plaît oui vous voudrais avec bonjour merci",
    "Italian": "il la è mi mio io un una e di per favore sì vorrei che sono buongiorno grazie",
    "Portuguese": "o é eu meu minha um uma e de por para favor sim quero gostaria que com não olá obrigado",
    "German": "der die das ist ich mein meine ein eine einen und für bitte ja möchte mit nicht guten danke",
}


def other_language(text: str, code: str) -> str | None:
    """What the text seems to be written in, if that is clearly not this language."""
    letters = [unicodedata.name(character, "") for character in text if character.isalpha()]
    if 2 * sum(name.startswith("LATIN") for name in letters) < len(letters):
        return "another alphabet"
    words = re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))
    counts = {name: sum(word in common.split() for word in words) for name, common in _COMMON_WORDS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] >= max(3, 2 * counts[LANGUAGES[code].name] + 1) else None
