symptoms:
  when:
  - symptoms
  - how are you feeling
  - medical complaint
  - what hurts
  asks:
  - What symptoms are you having?
  - How are you feeling physically?
  - What's been bothering you health-wise?
  - Any fever, cough or nausea?
  - Tell me what you've been experiencing.
  - What would you like the doctor to look at?
  - In what way do you feel unwell?
  - What signs of illness has he shown?
  - Can you describe how you're feeling for the nurse?
  - What's ailing you?
  - Is there any swelling or bleeding?
  - What's the main medical concern?
  - Has she been vomiting or acting lethargic?
  - Any other symptoms along with that?
  answers:
  - I have a sore throat and a fever.
  - A bad cough and headaches.
  - I feel dizzy and sick.
  - My tooth is throbbing.
pain-level:
  when:
  - pain level
  - pain scale
  - how bad
  - severity
  asks:
  - How bad is the pain?
  - On a scale of zero to ten, how much does it hurt?
  - Is it mild, moderate or severe?
  - Rate your discomfort for me.
  - How intense is it right now?
  - Is the pain bearable?
  - What number would you give the ache?
  - How sore are you?
  - Does it hurt enough to keep you awake?
  - With ten as the worst pain ever, where are you?
  - How strong is the pain at its peak?
  - And your pain level?
  - How much are you hurting?
  - Is it a niggle or agony?
  answers:
  - The pain's about a seven.
  - It's mild.
  - Really severe.
  - It hurts a lot, maybe eight.
where-it-hurts:
  when:
  - where does it hurt
  - body part
  - location of pain
  - which side
  asks:
  - Where does it hurt?
  - Which part of your body is affected?
  - Left side or right?
  - Which tooth is it?
  - Where exactly is the pain?
  - Tell me where you feel it.
  - Is it upper or lower back?
  - Whereabouts is the rash?
  - Which joint is giving you trouble?
  - What area needs to be scanned?
  - Where's the sore spot?
  - Which leg is he limping on?
  - Can you pinpoint the ache?
  - What body part did you injure?
  answers:
  - My lower back.
  - The left knee.
  - A back tooth on the top right.
  - In my stomach.
immediate-danger:
  when:
  - immediate danger
  - are you safe
  - red flags
  - chest pain
  - gas smell
  asks:
  - Are you somewhere safe?
  - Is anyone in immediate danger?
  - Are you having chest pain or trouble breathing?
  - Do you smell gas?
  - Is there any smoke or sparking?
  - Are you out of the way of traffic?
  - Is this life-threatening?
  - Do you need an ambulance?
  - Tell me first whether you're safe right now.
  - Is he conscious and breathing?
  - Are there any downed wires near you?
  - Is anybody at risk of harm?
  - Do you feel safe where you are?
  - Is the carbon monoxide alarm going off?
  answers:
  - I'm safe.
  - Nobody's in danger.
  - No, nothing like that.
  - We're all out of harm's way.
allergies:
  when:
  - allergies
  - allergic to
  - drug allergy
  - food allergy
  asks:
  - Do you have any allergies?
  - Are you allergic to any medication?
  - Any food allergies at the table?
  - Have you ever had a reaction to penicillin?
  - Is there anything you react badly to?
  - Does anyone have a nut allergy?
  - Tell me about any known allergies.
  - Are you sensitive to latex?
  - Any allergens the kitchen should avoid?
  - Has hair dye ever given you a reaction?
  - What are you allergic to?
  - Allergies?
  - Should I flag an allergy on your record?
  - Does anything bring you out in hives?
  answers:
  - I'm allergic to penicillin.
  - No allergies.
  - Peanuts.
  - Just shellfish.
dietary-needs:
  when:
  - dietary requirements
  - vegetarian
  - vegan
  - special meal
  - diet
  asks:
  - Any dietary requirements?
  - Is anyone vegetarian or vegan?
  - Do you need a special meal?
  - Are there foods you don't eat?
  - Do you keep halal or kosher?
  - Should we cater for a particular diet?
  - Tell me about any eating restrictions.
  - Do you want gluten-free options?
  - What's your meal preference for the flight?
  - Does everyone eat meat?
  - Are you following a diet the chef should know of?
  - Any plant-based guests?
  - Dietary needs?
  - Do you need dairy-free dishes?
  answers:
  - One of us is vegetarian.
  - No dietary restrictions.
  - Halal, please.
  - I'm vegan.
current-medications:
  when:
  - current medications
  - taking any medicine
  - medication list
  - supplements
  asks:
  - Are you taking any medications?
  - What medicines are you currently on?
  - Do you take anything regularly?
  - Any prescriptions or supplements at the moment?
  - List your current meds for me.
  - Are you on blood thinners?
  - Have you taken anything for it?
  - What tablets do you take daily?
  - Is your pet on any medication?
  - Anything over the counter?
  - Which drugs are you using at present?
  - Current medications?
  - Are you being treated with any pills or inhalers?
  - What else do you take alongside it?
  answers:
  - I take metformin and a statin.
  - I'm not on anything.
  - Just ibuprofen now and then.
  - Only vitamins.
refill-medication:
  when:
  - which medication
  - refill
  - medicine name
  - prescription to renew
  asks:
  - Which medication do you need refilled?
  - What's the name of the medicine?
  - Which prescription are you calling about?
  - What are you running low on?
  - Read me the drug name on the label.
  - What do you need a repeat of?
  - Which one should we renew?
  - And the medication?
  - Tell me what you'd like us to fill.
  - Which of your prescriptions is due?
  - What drug are we transferring?
  - What's the refill for?
  - Is it the inhaler or the tablets you need more of?
  - What medicine should I request from the doctor?
  answers:
  - I need my lisinopril refilled.
  - The albuterol inhaler.
  - It's for levothyroxine.
  - More atorvastatin, please.
dosage:
  when:
  - dosage
  - strength
  - milligrams
  - dose
  asks:
  - What's the dosage?
  - How many milligrams?
  - What strength is it?
  - How much do you take each time?
  - And the dose?
  - Is that the ten or the twenty milligram?
  - Read me the strength from the bottle.
  - How many tablets a day?
  - What dose were you prescribed?
  - How many units do you inject?
  - What do the dosing directions say?
  - Do you take it once or twice daily?
  - Could you confirm the mg?
  - What amount of the medicine are you on?
  answers:
  - Ten milligrams.
  - 500 mg twice a day.
  - One tablet daily.
  - The twenty milligram one.
prescription-number:
  when:
  - prescription number
  - Rx number
  - number on label
  - refill number
  asks:
  - What's the prescription number?
  - Do you have the Rx number?
  - Read me the number on the bottle.
  - What's the seven-digit number on the label?
  - And the Rx?
  - Can you find the refill number on the box?
  - Give me the script number.
  - Which number is printed above your name on the vial?
  - I can find it by prescription ID if you have that.
  - Rx number, please?
  - What digits follow the letters R X?
  - Is the pharmacy label handy, and what's its number?
  - Could you key in the prescription number?
  - What number's on the medication sticker?
  answers:
  - Rx 6204418.
  - The label says 7731025.
  - Prescription number 449120.
  - It's R X five five one two nine.
which-pharmacy:
  when:
  - pharmacy
  - preferred pharmacy
  - send prescription to
  - chemist
  asks:
  - Which pharmacy do you use?
  - Where should we send the prescription?
  - Who's your usual chemist?
  - What's your preferred drugstore?
  - Where do you pick up your meds?
  - And the pharmacy?
  - Tell me where you'd like it filled.
  - Which pharmacy has it now?
  - Where do you normally get prescriptions?
  - Should it go to the same pharmacy or another?
  - What's the name and street of your pharmacy?
  - Where should the doctor call it in?
  - Do you have a nominated pharmacy?
  - Which drugstore is convenient for collecting it?
  answers:
  - The CVS on Main Street.
  - Boots in the high street.
  - Walgreens on Fifth.
  - Greenway Pharmacy.
medical-history:
  when:
  - medical history
  - existing conditions
  - chronic illness
  - past surgery
  asks:
  - Do you have any medical conditions?
  - Any history of heart disease or diabetes?
  - Have you had surgery before?
  - Are there pre-existing conditions to declare?
  - Tell me about your health history.
  - Any ongoing illnesses?
  - Have you been diagnosed with anything?
  - Are you generally in good health?
  - Have you been in hospital in the past five years?
  - Anything in your medical background we should know?
  - Do you have high blood pressure?
  - Any chronic problems?
  - What conditions are you being treated for?
  - Has he had health issues in the past?
  answers:
  - I have type two diabetes.
  - No conditions.
  - Just mild asthma.
  - I had knee surgery years ago.
doctor-name:
  when:
  - primary doctor
  - referring physician
  - GP
  - prescriber
  - referral
  asks:
  - Who's your primary care doctor?
  - Who referred you to the specialist?
  - Which doctor prescribed it?
  - Who's your GP?
  - Do you have a referral, and from whom?
  - What's the referring physician's name?
  - Who ordered the test?
  - Tell me the prescriber's name.
  - Which doctor should get the results?
  - Who's your family physician?
  - And your regular doctor is?
  - Which physician wrote the order?
  - Who manages your care?
  - Whose name is on the referral letter?
  answers:
  - My GP is Dr. Shah.
  - Dr. Morgan referred me.
  - It was prescribed by Dr. Kim.
  - I don't have a regular doctor.
last-visit:
  when:
  - last visit
  - last appointment
  - last service
  - when last seen
  asks:
  - When was your last visit?
  - How long since you saw a dentist?
  - When were you last in?
  - When was it last serviced?
  - Do you remember your most recent check-up?
  - When did we last see you?
  - How long ago was your last eye test?
  - Tell me the date of the previous appointment.
  - When did you last have it colored?
  - Has it been over a year since your last exam?
  - When was the last tune-up?
  - Roughly when was your previous cleaning?
  - Last time you came was when?
  - How recently has a vet seen her?
  answers:
  - My last visit was six months ago.
  - Last spring.
  - Over two years ago.
  - I was in back in January.
insurance-provider:
  when:
  - insurance provider
  - insurer
  - carrier
  - do you have insurance
  - coverage
  asks:
  - Who's your insurance provider?
  - Do you have insurance?
  - Which carrier are you with?
  - What health plan are you on?
  - Will you be using insurance or self-pay?
  - Who are you insured through?
  - And your insurer?
  - Tell me the company on your insurance card.
  - Do you have dental coverage?
  - Who covers the car at the moment?
  - Are you on Medicare or a private plan?
  - Which insurance should we bill?
  - Are you currently covered, and by whom?
  - What insurance do you carry?
  answers:
  - Blue Cross.
  - I'm with Aetna.
  - I don't have insurance.
  - State Farm.
policy-number:
  when:
  - policy number
  - insurance ID
  - group number
  - insurance card number
  asks:
  - What's your policy number?
  - Can I have the ID on your insurance card?
  - Read me the number on your certificate of insurance.
  - And the policy?
  - Do you have your insurance member ID and group number?
  - Which policy number is the claim under?
  - I'll need the number from your policy documents.
  - What's your Medicare number?
  - Policy number, please?
  - Give me the plan ID from your insurer.
  - Could you find the number on your renewal notice?
  - What number is your cover under?
  - Have you got your insurance number handy?
  - Tell me the policy reference.
  answers:
  - Policy number PL 4482019.
  - The insurance ID is XYZ123456789.
  - It's H O 77 31 20.
  - My policy is 900 412 66.
smoker:
  when:
  - smoker
  - tobacco
  - nicotine
  - do you smoke
  asks:
  - Do you smoke?
  - Have you used tobacco in the last year?
  - Smoker or non-smoker?
  - Any nicotine use, including vaping?
  - Have you ever been a smoker?
  - How many cigarettes a day, if any?
  - Do you vape?
  - Tell me about your tobacco use.
  - Does anyone in the household smoke?
  - Do you use cigars or chewing tobacco?
  - What's your smoking status?
  - Are you tobacco-free?
  - Do you light up at all?
  - Should I quote the non-smoker rate?
  answers:
  - I don't smoke.
  - I quit five years ago.
  - About ten cigarettes a day.
  - I vape sometimes.
height-weight:
  when:
  - height and weight
  - how tall
  - body weight
  - BMI
  asks:
  - What's your height and weight?
  - How tall are you?
  - How much do you weigh?
  - Roughly what's your current weight?
  - Can I get your height?
  - Tell me your weight in pounds or kilos.
  - What did the scale say last time?
  - And how tall, in feet and inches?
  - I need height and weight for your BMI.
  - What's the patient's weight?
  - Do you know your measurements, height and weight?
  - What's your build, in height and pounds?
  - Approximate body weight?
  - What height should I record?
  answers:
  - Five foot nine, 170 pounds.
  - I'm 165 centimetres and sixty kilos.
  - Six feet and about two hundred.
  - Five four, one thirty.
pet-name:
  when:
  - pet's name
  - dog's name
  - cat's name
  - animal name
  asks:
  - What's your pet's name?
  - What's your dog called?
  - And the cat's name?
  - Who's the furry patient?
  - Which of your pets is coming in?
  - Tell me your puppy's name.
  - What does the little guy answer to?
  - Who are we grooming?
  - What name is the animal registered under?
  - Pet's name, please?
  - What do you call your kitten?
  - Who will be boarding with us?
  - May I have your four-legged friend's name?
  - What's your rabbit's name?
  answers:
  - His name's Biscuit.
  - Luna.
  - She's called Pepper.
  - My dog is Max.
pet-type:
  when:
  - kind of animal
  - species
  - breed
  - dog or cat
  asks:
  - What kind of animal is it?
  - Dog or cat?
  - What breed is she?
  - What sort of pet do you have?
  - And the species?
  - Is he a purebred or a mix?
  - Tell me the breed.
  - What type of dog?
  - Are we seeing a cat, a dog, or something exotic?
  - Do you know what mix he is?
  - What animal are you bringing in?
  - Is it a small or large breed?
  - Which breed should I note?
  - What kind of critter is Biscuit?
  answers:
  - A golden retriever.
  - She's a tabby cat.
  - He's a beagle mix.
  - A rabbit.
pet-age:
  when:
  - pet age
  - how old is your pet
  - puppy or adult
  - dog's age
  asks:
  - How old is your pet?
  - What age is your dog?
  - Is she a kitten or fully grown?
  - How many months old is the puppy?
  - Do you know roughly how old the cat is?
  - Is he a senior dog?
  - Tell me your pet's age.
  - When was the pup born?
  - And Biscuit is how old?
  - What's the animal's approximate age?
  - How many years has your cat got on her?
  - Puppy, adult or senior?
  - Pet's age, please?
  - How old did the shelter say he was?
  answers:
  - He's a four-year-old dog.
  - She's six months.
  - About twelve, he's an old boy.
  - Still a puppy, ten weeks.
vaccinations:
  when:
  - vaccinations
  - shots up to date
  - vaccinated
  - immunizations
  asks:
  - Are the vaccinations up to date?
  - Has he had his shots?
  - Is her rabies vaccine current?
  - Have you had your flu jab?
  - Is your child fully immunized?
  - When was the last booster?
  - Do you have proof of vaccination?
  - Tell me which vaccines she's had.
  - Is he due any jabs?
  - Are you current on tetanus?
  - Has the puppy been vaccinated?
  - Shots all current?
  - What's the vaccination status?
  - Has she had the kennel cough vaccine?
  answers:
  - Yes, all shots are up to date.
  - He's due a booster.
  - Fully vaccinated.
  - I'm not sure about rabies.
have-pets:
  when:
  - any pets
  - bringing a pet
  - animals at home
  - pets in the house
  asks:
  - Do you have any pets?
  - Will you be bringing an animal?
  - Are there dogs at the property?
  - Any pets moving in with you?
  - Are you traveling with a pet?
  - Is there an animal our technician should know about?
  - Do you need a pet-friendly room?
  - Tell me if there are pets in the home.
  - Any four-legged roommates?
  - Will a dog be staying too?
  - Do you keep animals?
  - Pets?
  - Is your household pet-free?
  - Any cats or dogs the cleaner will meet?
  answers:
  - No pets.
  - We have one small dog.
  - Two cats at home.
  - Yes, I'm bringing my dog.
food-order:
  when:
  - what to order
  - food order
  - what would you like
  - menu items
  asks:
  - What would you like to order?
  - What can I get you?
  - What are you having tonight?
  - Go ahead with your order.
  - What are you hungry for?
  - Which dishes would you like?
  - What'll it be from the menu?
  - Tell me what you'd like to eat.
  - Ready to order?
  - What can I get started in the kitchen for you?
  - Which pizza would you like?
  - What do you fancy?
  - And for your main?
  - What's the first item?
  answers:
  - A large pepperoni pizza.
  - Two cheeseburgers and fries.
  - The chicken tikka with rice.
  - I'll have the pad thai.
pickup-or-delivery:
  when:
  - pickup or delivery
  - collect
  - takeaway
  - delivered
  asks:
  - Is that for pickup or delivery?
  - Will you collect it, or shall we bring it?
  - Carryout or delivery?
  - Do you want it delivered?
  - Are you coming in to get it?
  - How would you like to get your order?
  - Should we send it out or hold it at the counter?
  - Collection or delivery?
  - Tell me if you're picking up.
  - Would you like your prescription mailed or ready in store?
  - Ship to home or store pickup?
  - Are we bringing this to you?
  - Is this a takeaway you'll fetch yourself?
  - Curbside or to your door?
  answers:
  - Delivery, please.
  - I'll pick it up.
  - For collection.
  - Have it delivered.
size:
  when:
  - what size
  - small medium large
  - size needed
  - portion
  asks:
  - What size?
  - Small, medium or large?
  - Which size would you like?
  - Regular or large?
  - Twelve inch or sixteen?
  - What size do you wear?
  - How big would you like it?
  - Tell me the size you need instead.
  - Is that a half or a full portion?
  - And in what size?
  - What's your shoe size?
  - Personal or family size?
  - Which size should I check stock for?
  - Tall, grande or venti?
  answers:
  - Large, please.
  - A medium.
  - Size ten.
  - Just the small.
toppings:
  when:
  - toppings
  - customize
  - on it
  - sauce
  - extras on food
  asks:
  - Any toppings?
  - What would you like on it?
  - Do you want everything on that?
  - Which sauce would you like?
  - Extra cheese?
  - Anything to leave off the burger?
  - How do you want it dressed?
  - Tell me what goes on the pizza.
  - Onions and pickles okay?
  - What dressing for the salad?
  - Any changes to how it comes?
  - Which fillings do you want?
  - Plain or loaded?
  - What should we put on top?
  answers:
  - Mushrooms and olives.
  - No onions, please.
  - Extra cheese.
  - Just plain.
spice-level:
  when:
  - spice level
  - how spicy
  - mild or hot
  - heat
  asks:
  - How spicy would you like it?
  - Mild, medium or hot?
  - What spice level?
  - Can you handle heat?
  - Do you want it with a kick?
  - How much chili?
  - Tell me how hot to make the curry.
  - One to five for spiciness?
  - Should we keep it mild?
  - Thai hot or regular?
  - How fiery do you want the wings?
  - And the heat level?
  - Spicy or not?
  - Shall the chef go easy on the peppers?
  answers:
  - Medium spicy.
  - Mild, please.
  - Make it hot.
  - No chili at all.
drinks:
  when:
  - drink
  - beverage
  - something to drink
  - soda
  asks:
  - Anything to drink?
  - What drink would you like?
  - Can I get you a beverage?
  - Coke, Sprite or water?
  - Which soda comes with that?
  - Something to wash it down?
  - And to drink?
  - Would you like to add a coffee?
  - Tell me your drink for the combo.
  - Any soft drinks?
  - Thirsty for anything?
  - Do you want a bottle of something with it?
  - What are you drinking?
  - Iced tea or lemonade?
  answers:
  - A Diet Coke.
  - Just water.
  - No drinks, thanks.
  - Two lemonades.
sides:
  when:
  - sides
  - add fries
  - dessert
  - make it a meal
  - appetizer
  asks:
  - Would you like any sides?
  - Fries with that?
  - Do you want to make it a meal?
  - Which side would you like?
  - Can I add garlic bread?
  - Any starters or dessert?
  - Rice or naan?
  - Something sweet to finish?
  - Soup or salad with it?
  - Tell me your two sides.
  - Care for an appetizer?
  - Want wings on the side?
  - Anything to go alongside?
  - Room for a brownie?
  answers:
  - Fries, please.
  - No sides, thanks.
  - Add a garlic bread.
  - A side salad.
quantity:
  when:
  - quantity
  - how many items
  - number of units
  - how many would you like
  asks:
  - How many would you like?
  - What quantity?
  - Just the one?
  - How many of those?
  - How many units do you need?
  - Tell me how many to add.
  - One box or more?
  - How many should I put in the basket?
  - And the number of each?
  - How many packs?
  - Is that a single or a dozen?
  - How many pieces are you ordering?
  - How many copies do you want?
  - What amount of them shall I order?
  answers:
  - Two of them.
  - Just one.
  - A dozen.
  - Make it three.
table-preference:
  when:
  - seating preference
  - indoor or outdoor
  - booth
  - patio
  - table location
  asks:
  - Inside or outside?
  - Do you have a seating preference in the restaurant?
  - Would you like a booth or a table?
  - Is the patio okay?
  - Where would you like to sit for dinner?
  - Bar or dining room?
  - Would you like a table by the window?
  - Are you fine with a high-top?
  - Tell me which area you'd like to dine in.
  - Terrace or indoors?
  - Any favorite table?
  - Would counter seating do?
  - Do you want to eat al fresco?
  - Upstairs or on the main floor?
  answers:
  - Outside, please.
  - A booth if you have one.
  - Indoors.
  - A table by the window.
occasion:
  when:
  - occasion
  - celebrating
  - type of event
  - birthday or anniversary
  asks:
  - Is it a special occasion?
  - Are you celebrating anything?
  - What's the occasion?
  - Is this for a birthday or anniversary?
  - What kind of event is it?
  - Anything to mark that evening?
  - What are the flowers for?
  - Tell me what the party's in aid of.
  - Is it a wedding or a corporate do?
  - Is there a reason for the celebration?
  - What sort of gathering are you planning?
  - Just dinner, or something special?
  - Any milestone we should know about?
  - What are we toasting?
  answers:
  - It's our anniversary.
  - A birthday.
  - No special occasion.
  - A retirement party.
start-date:
  when:
  - start date
  - check-in date
  - arrival date
  - departure date
  - from when
  asks:
  - What's your check-in date?
  - When do you arrive?
  - What day does the trip start?
  - When would you like to fly out?
  - From what date?
  - When do you want to pick up the rental?
  - What's the first night of your stay?
  - When should the cover begin?
  - Tell me your outbound travel date.
  - When are you setting off?
  - What date should service start?
  - When will you be checking in?
  - Starting when?
  - What day do you want it to take effect?
  answers:
  - Starting June tenth.
  - We arrive on Friday.
  - From the first of next month.
  - Flying out on the third.
end-date:
  when:
  - end date
  - check-out date
  - return date
  - until when
  asks:
  - What's your check-out date?
  - When are you coming back?
  - Until when?
  - What day will you return the car?
  - When does the trip end?
  - And the return date?
  - What day are you leaving us?
  - When should the service stop?
  - Tell me when you fly home.
  - Through what date do you need it?
  - When will you be checking out?
  - What's the last day of cover?
  - When do you head back?
  - On what day should the hold finish?
  answers:
  - Until June fourteenth.
  - Coming back on Sunday.
  - We check out on the twelfth.
  - Through the end of the month.
length-of-stay:
  when:
  - how many nights
  - length of stay
  - how many days
  - rental length
  asks:
  - How many nights?
  - How long will you be staying?
  - For how many days do you need the car?
  - Is it just the one night?
  - What's the length of your stay?
  - How long is the trip?
  - Tell me the number of nights.
  - A weekend or a full week?
  - How long will you be away?
  - How many nights will the dog board?
  - How long are you in town?
  - And for how many days?
  - How long do you want to keep the rental?
  - How many nights shall I price?
  answers:
  - Three nights.
  - Just one night.
  - A week.
  - Five days.
room-type:
  when:
  - room type
  - king or queen
  - suite
  - bed type
  asks:
  - What type of room would you like?
  - King or two queens?
  - Standard room or a suite?
  - Do you have a bed preference?
  - Single, double or twin?
  - Would you like a sea view?
  - Which room category?
  - Tell me the kind of room you're after.
  - One bed or two?
  - Deluxe or classic?
  - What sort of accommodation do you want?
  - Do you need a family room?
  - Which cabin type?
  - How would you like the beds set up?
  answers:
  - A king room.
  - Two queens, please.
  - A standard double.
  - A suite with a view.
number-of-rooms:
  when:
  - how many rooms
  - rooms to book
  - one room
  - room count
  asks:
  - How many rooms do you need?
  - Just one room?
  - How many rooms shall I reserve?
  - Will you share or take separate rooms?
  - What size room block?
  - Tell me the number of hotel rooms.
  - One room or two?
  - Do you need a second room?
  - How many rooms for the group?
  - And the room count?
  - Is a single room enough for everyone?
  - How many cabins should I hold?
  - Are you booking multiple rooms?
  - Across how many rooms?
  answers:
  - Just one room.
  - Two rooms.
  - We'll need three.
  - A block of ten rooms.
room-number:
  when:
  - room number
  - which room
  - hotel room
  - staying in
  asks:
  - What's your room number?
  - Which room are you in?
  - Where should housekeeping go?
  - What room shall I charge it to?
  - And the room?
  - Which room are you calling from?
  - Tell me the number on your key sleeve.
  - Where do we bring the towels?
  - Room number, please?
  - What room should get the wake-up call?
  - Which room is the tray going to?
  - What number is on your hotel door?
  - Which room did you stay in?
  - Could you confirm your room?
  answers:
  - Room 412.
  - I'm in two oh six.
  - Eleven fifteen.
  - We're in room 38.
children:
  when:
  - children
  - kids
  - ages of children
  - any infants
  asks:
  - Are any children coming?
  - How many kids?
  - How old are the children?
  - Any infants traveling?
  - Is it adults only?
  - Will there be little ones?
  - Tell me the kids' ages.
  - Anyone under twelve?
  - Do you need any child tickets?
  - Are you bringing a baby?
  - How many of those are children?
  - Any youngsters in the group?
  - What age is your child?
  - Kids with you?
  answers:
  - Two kids, five and eight.
  - No children.
  - One baby.
  - Just my six-year-old.
departure-city:
  when:
  - departure city
  - flying from
  - origin
  - which station from
  - departure airport
  asks:
  - Where are you flying from?
  - Which airport are you leaving from?
  - What's your departure city?
  - Which station are you starting at?
  - Where does the journey begin?
  - And the origin?
  - Out of which airport?
  - Tell me where you'll board.
  - Where are you traveling from?
  - What's your home airport?
  - From which city?
  - Where will you catch the train?
  - Which port are you sailing from?
  - Departing where?
  answers:
  - From Chicago.
  - Out of Heathrow.
  - Leaving from Manchester Piccadilly.
  - Flying from Boston.
destination:
  when:
  - destination
  - where to
  - drop-off address
  - going to
  - flying to
  asks:
  - Where are you going?
  - Where to?
  - What's your destination?
  - Where should the driver drop you?
  - Which city are you flying to?
  - Where are you headed?
  - And the drop-off address?
  - Tell me where you'd like to go.
  - Which station are you traveling to?
  - Where are we taking you?
  - Where does the trip finish?
  - What country are you visiting?
  - Where are you off to?
  - Arriving where?
  answers:
  - To the airport.
  - I'm going to Denver.
  - Drop me at 50 King Street.
  - Heading to Edinburgh.
pickup-address:
  when:
  - pickup address
  - pick-up location
  - collect from
  - where are you now
  asks:
  - Where should we pick you up?
  - What's the pickup address?
  - Where are you right now?
  - Where do you want the cab sent?
  - Where shall the driver meet you?
  - And collecting from?
  - Tell me your current location.
  - Where will you be waiting?
  - Where's the vehicle stranded?
  - Where should the courier collect?
  - What's the nearest cross street to you?
  - Where does the ride start?
  - Where should the tow truck find you?
  - Which entrance shall we fetch you from?
  answers:
  - Pick me up at 14 Elm Street.
  - I'm outside the Grand Hotel.
  - At the corner of Fifth and Pine.
  - I'm on the shoulder near exit 12.
one-way-or-return:
  when:
  - one way or round trip
  - return ticket
  - single or return
  - return journey
  asks:
  - One way or round trip?
  - Single or return?
  - Will you need a ride back?
  - Is there a return leg?
  - Are you coming back with us too?
  - Just the outbound?
  - Should I book both directions?
  - Tell me if it's a round trip.
  - Do you want an open return?
  - Is this there and back?
  - Only going one way?
  - What type of trip, one-way or multi-city?
  - Shall I add the journey home?
  - Do you need a return flight?
  answers:
  - Round trip.
  - One way.
  - A return, please.
  - Just a single.
travel-class:
  when:
  - cabin class
  - economy or business
  - first class
  - fare type
  asks:
  - Which class would you like?
  - Economy or business?
  - Standard or first?
  - What cabin do you want to fly in?
  - Is coach okay?
  - Would you like premium economy?
  - Tell me your class of travel.
  - Basic fare or main cabin?
  - Do you want to travel up front?
  - Which fare class should I search?
  - And the cabin?
  - Are you looking at first class?
  - What class of ticket?
  - Second class all right?
  answers:
  - Economy.
  - Business class.
  - Standard is fine.
  - First, please.
seat-preference:
  when:
  - seat preference
  - window or aisle
  - where to sit
  - section
  asks:
  - Window or aisle?
  - Do you have a seat preference?
  - Where on the plane would you like to sit?
  - Would you like extra legroom?
  - Forward or backward facing?
  - Stalls or balcony?
  - Which section do you want seats in?
  - Tell me which seat you'd like.
  - Front or back?
  - Is a middle seat okay?
  - Any particular row?
  - Do you want the quiet coach?
  - How close to the stage?
  - Shall I pick a seat, or have you a favorite?
  answers:
  - Aisle, please.
  - A window seat.
  - Near the front.
  - Anywhere in the middle rows.
luggage:
  when:
  - luggage
  - bags
  - checked baggage
  - suitcases
  asks:
  - How many bags?
  - Are you checking any luggage?
  - Do you have suitcases with you?
  - Carry-on only?
  - Would you like to add a checked bag?
  - How much luggage is there?
  - Any oversized items like skis?
  - Tell me what baggage you're bringing.
  - Will you need trunk space for cases?
  - Traveling light?
  - Anything for the hold?
  - And bags?
  - How many pieces of baggage?
  - Do you need a luggage allowance?
  answers:
  - Two suitcases.
  - Just a carry-on.
  - One checked bag.
  - No luggage.
flight-number:
  when:
  - flight number
  - which flight
  - train number
  - arriving flight
  asks:
  - What's your flight number?
  - Which flight are you on?
  - Can you give me the airline and flight?
  - What flight should the driver track?
  - And the flight?
  - Read me the flight code on your boarding pass.
  - Which flight was delayed?
  - What's the train number?
  - Which service were you booked on?
  - Flight number, please?
  - What flight are you coming in on?
  - Do you know the number of the flight?
  - Tell me which flight to check.
  - Which flight did the bag go missing on?
  answers:
  - BA 287.
  - United four fifteen.
  - Flight DL 1092.
  - It's train 171.
vehicle-class:
  when:
  - car type
  - vehicle size
  - rental class
  - sedan or SUV
  asks:
  - What type of car would you like?
  - Compact, sedan or SUV?
  - What size vehicle do you need?
  - Standard cab or a minivan?
  - Which rental class?
  - Do you want something small or roomy to drive?
  - Tell me what kind of vehicle to reserve.
  - Saloon or executive?
  - Would an economy car do?
  - Any preference on the car we send?
  - Do you need a seven-seater?
  - What would you like to drive?
  - Van or truck?
  - Which category of hire car?
  answers:
  - A compact is fine.
  - An SUV, please.
  - We need a minivan.
  - Just a standard sedan.
rental-return-place:
  when:
  - return location
  - drop the car off
  - same location
  - one-way rental
  asks:
  - Where will you return the car?
  - Are you bringing it back to the same place?
  - Which branch will you drop the rental at?
  - Is the return location different?
  - Where do you want to hand the keys back?
  - And the car goes back where?
  - Tell me the rental's drop-off office.
  - Will you leave the vehicle at the airport?
  - Same depot for the return?
  - Where will the van end up?
  - In which city will you turn it in?
  - Returning it here or elsewhere?
  - Where should we expect the car back?
  - Which location gets the vehicle at the end?
  answers:
  - I'll return it to the same place.
  - Back at the airport branch.
  - I'll drop the car in Portland.
  - Same location.
add-protection:
  when:
  - add insurance
  - protection plan
  - damage waiver
  - extended warranty
  - travel insurance
  asks:
  - Would you like to add insurance?
  - Do you want the damage waiver?
  - Can I include travel protection?
  - Interested in the extended warranty?
  - Shall I add cover for twelve dollars a day?
  - Do you want to protect your tickets?
  - Would you like to insure the parcel?
  - Take or decline the collision coverage?
  - Tell me if you'd like the protection plan.
  - Want cancellation cover for peace of mind?
  - Should I add device protection?
  - Do you need excess reduction?
  - How about full-value protection for the move?
  - Any extra coverage on this?
  answers:
  - No, I'll skip the protection.
  - Yes, add the cover.
  - I'll take the waiver.
  - I'm already covered, thanks.
parking:
  when:
  - parking
  - need a space
  - bringing a car
  - valet
  asks:
  - Will you need parking?
  - Are you bringing a car?
  - Would you like to reserve a space?
  - Valet or self-park?
  - Shall I add a parking pass?
  - Are you driving to us?
  - Do you want a spot in the garage?
  - Tell me if you need somewhere to leave the car.
  - Any parking required?
  - Will you have a vehicle during your stay?
  - Do you need a permit for the lot?
  - Should I include overnight parking?
  - Need a bay for the day?
  - Is parking something you'd want with the unit?
  answers:
  - Yes, one parking space.
  - No, we're not driving.
  - Valet, please.
  - I'll need to park overnight.
trip-purpose:
  when:
  - purpose of trip
  - business or leisure
  - reason for travel
  - work or holiday
  asks:
  - Business or leisure?
  - What's the purpose of your trip?
  - Are you traveling for work?
  - Is this a holiday?
  - What brings you to town?
  - Why are you making the journey?
  - Work or play?
  - Tell me the reason for travel.
  - Is it a vacation or a conference?
  - Are you visiting family?
  - What takes you to Paris?
  - Is this stay for pleasure?
  - What kind of trip is it?
  - Is the travel personal or corporate?
  answers:
  - It's a business trip.
  - Vacation.
  - Visiting family.
  - A bit of both.
which-event:
  when:
  - which event
  - show
  - performance
  - film
  - game
  asks:
  - Which show would you like to see?
  - What event are the tickets for?
  - Which film?
  - Which game are you interested in?
  - Who are you hoping to see perform?
  - Tell me the name of the concert.
  - What are you coming to watch?
  - Which production is it?
  - And the event?
  - Which match do you want seats for?
  - What exhibition did you have in mind?
  - Which act are you after?
  - What's the title of the play?
  - Which tour would you like to join?
  answers:
  - Hamlet.
  - The jazz concert.
  - Saturday's home game.
  - The new Bond film.
ticket-type:
  when:
  - ticket type
  - general admission or VIP
  - concession
  - adult or student ticket
  asks:
  - What type of ticket?
  - General admission or VIP?
  - Adult, student or senior?
  - Do you qualify for a concession?
  - Day pass or weekend pass?
  - Which ticket tier would you like?
  - Tell me the kind of pass you want.
  - Full price or reduced?
  - Do you have a railcard?
  - Standing or seated?
  - Is that a family ticket?
  - Which admission level?
  - Regular entry or fast track?
  - Any student or senior rates to apply?
  answers:
  - General admission.
  - VIP, please.
  - A student ticket.
  - The weekend pass.
