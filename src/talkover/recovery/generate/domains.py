"""What the conversations start from: the ten domains, and the users' temperaments."""

DOMAINS = {
    "saas": ("SaaS", "Business software sold by subscription: onboarding, seats, renewals and outages."),
    "financial_services": ("Financial services", "Banks, lenders and insurers: cards, claims and payments."),
    "healthcare": ("Healthcare", "Clinics and pharmacies: appointments, intake, refills and bills."),
    "telecommunications": ("Telecom", "Phone and internet providers: plans, faults, moves and bills."),
    "ecommerce_and_retail": ("E-commerce", "Shops: orders, deliveries, returns and warranties."),
    "travel": ("Travel", "Airlines, hotels and car hire: bookings, changes and disruption."),
    "education": ("Education", "Schools and colleges: admission, enrollment, fees and records."),
    "government": ("Government", "Public offices: permits, benefits, taxes and licenses."),
    "subscription_media_and_entertainment": ("Subscription media", "Streaming and news: plans and leaving."),
    "professional_services": ("Professional services", "Law, tax and consulting firms: intake and quotes."),
}

# Each with the type of interruption that it brings most.
TEMPERAMENTS = (
    ("in a hurry", "impatient"),
    ("suspicious of the call", "pushback"),
    ("chatty and easily sidetracked", "topic_switch"),
    ("unsure of their own details", "correction"),
    ("attentive and agreeable", "filler"),
    ("eager to volunteer details", "normal"),
    ("annoyed by an earlier bad experience", "pushback"),
    ("distracted by something at home", "correction"),
    ("an expert who has heard it all before", "impatient"),
    ("anxious and full of questions", "normal"),
)
