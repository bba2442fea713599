vehicle-make-model:
  when:
  - make and model
  - what car
  - vehicle year
  - what do you drive
  asks:
  - What's the make and model?
  - What do you drive?
  - Can I get the year, make and model?
  - What kind of car is it?
  - Which vehicle are you bringing in?
  - And the vehicle?
  - Tell me about the car you own.
  - What car are we insuring?
  - Who makes it, and which model?
  - What year is your truck?
  - What are we working on, car-wise?
  - Which vehicle should the tow driver look for?
  - What's your trade-in?
  - What model is your Toyota?
  answers:
  - A 2018 Honda Civic.
  - It's a Ford Focus.
  - Toyota RAV4, 2021.
  - I drive a Golf.
license-plate:
  when:
  - license plate
  - registration
  - reg number
  - number plate
  asks:
  - What's the license plate?
  - Can I have your registration?
  - And the reg?
  - Read me the number plate.
  - What's the tag number?
  - Which plate is on the car?
  - Give me the vehicle's registration mark.
  - Do you know your plate?
  - Plate number, please?
  - I can look the car up by its reg, what is it?
  - What letters and numbers are on the plate?
  - Which registration should the permit show?
  - Could you confirm the rego?
  - What plate was on the citation?
  answers:
  - AB12 CDE.
  - The plate is 7XYZ123.
  - Reg is LK19 TRV.
  - It's K J 4 4 8 1.
vin:
  when:
  - VIN
  - vehicle identification number
  - chassis number
  - seventeen characters
  asks:
  - What's the VIN?
  - Do you have the vehicle identification number?
  - Read me the seventeen characters by the windshield.
  - Can I get the chassis number?
  - And the VIN?
  - What are the last eight of the VIN?
  - Give me the number on the driver's door jamb.
  - Is the VIN on your title handy?
  - I need the VIN to check recalls.
  - Could you find the long vehicle ID on your registration card?
  - VIN, please?
  - What's the frame number?
  - Tell me the identifier stamped on the dashboard plate.
  - Which VIN should I run?
  answers:
  - 1HGCM82633A004352.
  - The VIN ends in A004352.
  - It's W V W Z Z Z 1 K Z 6 W 0 0 0 0 0 1.
  - I don't have the VIN with me.
mileage:
  when:
  - mileage
  - odometer
  - miles on the car
  - kilometres
  asks:
  - What's the mileage?
  - How many miles are on it?
  - What does the odometer say?
  - Roughly how many kilometres has it done?
  - And the miles?
  - What's on the clock?
  - Tell me the current odometer reading.
  - Is it over a hundred thousand miles?
  - How far has the car been driven in total?
  - Approximate mileage?
  - How high are the miles?
  - Do you know the vehicle's mileage?
  - What mileage should I put on the work order?
  - How many K has it got?
  answers:
  - About sixty thousand miles.
  - 84,200.
  - Just over 100,000 kilometres.
  - Thirty-two thousand on the clock.
drivable:
  when:
  - drivable
  - need a tow
  - can you drive it
  - does it start
  asks:
  - Is the car drivable?
  - Do you need a tow?
  - Can you get it here under its own power?
  - Is it safe to drive?
  - Does the vehicle still run?
  - Will it need recovering?
  - Can it be moved?
  - Tell me if it's roadworthy.
  - Were you able to drive away?
  - Should I send a flatbed?
  - Does it roll and steer?
  - Is it stuck where it is?
  - Can you drive it in?
  - Is the vehicle operable?
  answers:
  - Yes, it still drives.
  - No, it needs a tow.
  - I can get it there.
  - It won't move.
wait-or-drop-off:
  when:
  - wait or drop off
  - loaner car
  - courtesy car
  - shuttle
  asks:
  - Will you wait or drop it off?
  - Do you need a loaner?
  - Would you like a courtesy car?
  - Are you staying while we work on it?
  - Do you need the shuttle?
  - Are you leaving the car with us?
  - How will you get around while it's in the shop?
  - Tell me if you plan to wait in the lounge.
  - Need a lift home after drop-off?
  - Is this a waiting appointment?
  - Will you want a replacement vehicle meanwhile?
  - Leaving it for the day?
  - Do you require transport during the service?
  - Hang around or come back later?
  answers:
  - I'll wait there.
  - I'll drop it off.
  - A loaner would be great.
  - I'll leave it and take the shuttle.
driving-record:
  when:
  - driving record
  - accidents or tickets
  - previous claims
  - points on licence
  asks:
  - Any accidents or tickets in the last five years?
  - Do you have a clean driving record?
  - Have you made any claims before?
  - Any points on your licence?
  - Have you had moving violations?
  - Tell me about your driving history.
  - Has your license ever been suspended?
  - How many years of no-claims do you have?
  - Any speeding fines?
  - Have you been at fault in a past crash?
  - Any DUIs?
  - What's your claims history like?
  - Any motoring convictions?
  - Anything on your record behind the wheel?
  answers:
  - Clean record.
  - One speeding ticket.
  - A minor claim three years ago.
  - No accidents or points.
coverage-type:
  when:
  - coverage type
  - level of cover
  - liability or comprehensive
  - type of insurance
  asks:
  - What kind of coverage do you want?
  - Liability only or full coverage?
  - Comprehensive or third party?
  - Is this for auto, home or life?
  - What level of cover are you after?
  - Which type of policy should I quote?
  - Tell me what you'd like to insure.
  - Term or whole life?
  - Buildings, contents or both?
  - Do you want the state minimum or more?
  - What sort of insurance are you shopping for?
  - How much protection do you need?
  - Which line of insurance?
  - Basic cover or the works?
  answers:
  - Full coverage.
  - Just liability.
  - Comprehensive car insurance.
  - Buildings and contents.
deductible:
  when:
  - deductible
  - excess
  - out of pocket
  - voluntary excess
  asks:
  - What deductible would you like?
  - How much excess do you want?
  - Five hundred or a thousand deductible?
  - What could you pay out of pocket on a claim?
  - Higher deductible or higher premium?
  - Tell me your voluntary excess.
  - Where should I set the deductible?
  - How much of a claim would you cover yourself?
  - And the excess?
  - Do you want a low deductible?
  - Which deductible should I quote with?
  - What's your current deductible?
  - Are you comfortable with a bigger excess?
  - Deductible preference?
  answers:
  - A five hundred deductible.
  - 250 excess.
  - A thousand is fine.
  - Keep the deductible low.
incident-date:
  when:
  - date of incident
  - when did it happen
  - date of loss
  - accident date
  asks:
  - When did it happen?
  - What was the date of the accident?
  - What's the date of loss?
  - When did the break-in occur?
  - What day and time was the crash?
  - Tell me when the incident took place.
  - How long ago was the fall?
  - When were you injured?
  - On what date was it stolen?
  - And this was when?
  - Did it happen today?
  - When was the damage done?
  - Do you recall the day of the collision?
  - When did the event in question occur?
  answers:
  - It happened last Tuesday.
  - On March fourth, around six.
  - Yesterday evening.
  - Two weeks ago today.
incident-location:
  when:
  - where did it happen
  - accident location
  - scene
  - place of incident
  asks:
  - Where did it happen?
  - Where was the accident?
  - What road were you on?
  - At which intersection was the crash?
  - Tell me where the incident took place.
  - Where was the car when it was hit?
  - Did it occur at work or elsewhere?
  - In which state were you injured?
  - And the scene was where?
  - Where did you last have it before it was taken?
  - What's the location of the loss?
  - Whereabouts did you fall?
  - Where did the collision occur?
  - Where's the pothole you're reporting?
  answers:
  - It happened on Route 9.
  - In the supermarket car park.
  - At the junction of Oak and Third.
  - It was at my workplace.
what-happened:
  when:
  - what happened
  - describe the incident
  - circumstances
  - account of accident
  asks:
  - Can you tell me what happened?
  - Walk me through the accident.
  - How did it happen?
  - Describe the incident in your own words.
  - What led up to the crash?
  - What were the circumstances?
  - Take me through it from the beginning.
  - How did you get hurt?
  - What caused the damage?
  - Give me your account of events.
  - How did the collision come about?
  - What took place that day?
  - Could you share the story briefly?
  - What's your side of it?
  answers:
  - I was rear-ended at a red light.
  - I slipped on a wet floor.
  - A tree fell on the roof.
  - Someone broke in while we were out.
injuries:
  when:
  - injuries
  - anyone hurt
  - injured
  - medical attention
  asks:
  - Was anyone hurt?
  - Were there any injuries?
  - Did you get injured?
  - Did anybody need medical attention?
  - Is everyone okay after the crash?
  - Were you taken to hospital?
  - Tell me about any injuries.
  - Did the passengers come out unharmed?
  - Were you physically harmed?
  - Have you seen a doctor since the accident?
  - Any casualties?
  - What injuries did you suffer?
  - Did paramedics treat anyone?
  - Did you walk away all right?
  answers:
  - Nobody was hurt.
  - I have some whiplash.
  - Just bruises.
  - My passenger went to hospital.
damage:
  when:
  - damage
  - what was damaged
  - extent of damage
  - how bad is the damage
  asks:
  - What was damaged?
  - How bad is the damage?
  - Which part of the car was hit?
  - Describe the damage for me.
  - What's the extent of the loss?
  - Which rooms were affected?
  - Is it dents and scratches or worse?
  - What got broken in the storm?
  - Where on the vehicle is the damage?
  - Did the airbags deploy?
  - What state is the property in now?
  - Any visible damage?
  - How much was ruined?
  - What items were lost or destroyed?
  answers:
  - The rear bumper is crushed.
  - The kitchen ceiling is ruined.
  - Just a dent in the door.
  - The windshield is cracked.
police-report:
  when:
  - police report
  - reported to police
  - crime reference
  - officers attend
  asks:
  - Did you file a police report?
  - Were the police called?
  - Do you have a crime reference number?
  - Did an officer come to the scene?
  - Has it been reported to the authorities?
  - What's the police report number?
  - Tell me if law enforcement was involved.
  - Have you told the police?
  - Was a report taken?
  - Did the cops attend?
  - Is there an official accident report?
  - Which police department responded?
  - Any police involvement?
  - Have you reported the theft?
  answers:
  - Yes, the police came.
  - No, I didn't report it.
  - I filed a report that night.
  - The crime reference is 4471.
other-party:
  when:
  - other party
  - other driver
  - opposing party
  - who else was involved
  asks:
  - Who else was involved?
  - Do you have the other driver's details?
  - Who's the opposing party?
  - Was another vehicle involved?
  - What's the name of the person who hit you?
  - Who is the dispute with?
  - Tell me who's on the other side.
  - Did you exchange information?
  - Who are you looking to make a claim against?
  - For our conflict check, who's the other party?
  - Was there a third party?
  - Do you know who the other motorist is insured with?
  - Who's suing you?
  - And the other person was?
  answers:
  - The other driver was John Reed.
  - It's against my former landlord.
  - No one else was involved.
  - A delivery van, I have his details.
property-type:
  when:
  - property type
  - house or apartment
  - residential or commercial
  - kind of home
  asks:
  - What type of property is it?
  - House or apartment?
  - Is this residential or commercial?
  - Detached, semi or terraced?
  - What kind of home is it?
  - Is it a condo or a single-family?
  - Tell me what sort of building it is.
  - Is the job at a home or a business?
  - Are you looking for a flat or a house?
  - What style of dwelling?
  - Is it a townhouse?
  - And the property type?
  - Is that a mobile home or a standard build?
  - What kind of premises?
  answers:
  - A detached house.
  - It's an apartment.
  - A small commercial unit.
  - A townhouse.
own-or-rent:
  when:
  - own or rent
  - homeowner
  - tenant
  - landlord
  asks:
  - Do you own or rent?
  - Are you the homeowner?
  - Is it your property?
  - Are you a tenant there?
  - Do you own the place?
  - Owner or renter?
  - Tell me your housing status.
  - Is the house in your name?
  - Do you have a landlord?
  - Are you leasing the home?
  - Is it mortgaged, owned outright or rented?
  - Are you the owner of the building?
  - Who owns the property?
  - Renting at the moment?
  answers:
  - I own it.
  - We rent.
  - I'm the homeowner.
  - I'm a tenant.
bedrooms:
  when:
  - bedrooms
  - how many bedrooms
  - bathrooms
  - beds and baths
  asks:
  - How many bedrooms?
  - How many beds and baths?
  - Is it a studio, one-bed or bigger?
  - How many bedrooms are you looking for?
  - What's the bedroom count?
  - Tell me the number of bedrooms and bathrooms.
  - Two-bed or three?
  - How many bedrooms are we moving?
  - What's the minimum number of bedrooms you need?
  - How many bedrooms need cleaning?
  - And bedrooms?
  - Would a one-bedroom do?
  - How many sleeping rooms does the house have?
  - What floor plan, in bedrooms?
  answers:
  - Three bedrooms.
  - Two bed, two bath.
  - A studio.
  - At least four bedrooms.
square-footage:
  when:
  - square footage
  - size of property
  - square metres
  - area size
  asks:
  - What's the square footage?
  - How big is the place?
  - Roughly how many square metres?
  - What size is the lawn?
  - How large an area are we covering?
  - Tell me the dimensions of the room.
  - Do you know the floor area?
  - Is it over two thousand square feet?
  - How much space is there?
  - What's the acreage?
  - Approximate size of the home?
  - How big is the roof?
  - How many square feet of flooring?
  - What does the space measure?
  answers:
  - About 1,800 square feet.
  - Ninety square metres.
  - Half an acre.
  - Twelve by fifteen feet.
equipment-age:
  when:
  - how old is the unit
  - age of system
  - year built
  - when installed
  asks:
  - How old is the unit?
  - When was the boiler installed?
  - What year was the house built?
  - Roughly what age is the system?
  - How long have you had the appliance?
  - Is the roof original?
  - Tell me how old the water heater is.
  - Is it more than ten years old?
  - When was it put in?
  - Do you know the furnace's age?
  - Is it a newer or older system?
  - How old is the building?
  - When was it last replaced?
  - How many years has the AC been in?
  answers:
  - The unit's about ten years old.
  - It was installed in 2015.
  - Built in the seventies.
  - Nearly new.
moving-from:
  when:
  - moving from
  - current address for move
  - origin address
  - old address
  asks:
  - Where are you moving from?
  - What's the address you're leaving?
  - Where do we load the truck?
  - What's your old address?
  - Which home are you vacating?
  - And moving out of?
  - Tell me where the move starts.
  - Where are your things now?
  - What was your previous address?
  - Where should we shut off service?
  - Which address are you moving out of?
  - Where will the crew pack up?
  - Where did you live before?
  - What's the origin for the move?
  answers:
  - We're moving from 14 Elm Street.
  - The old place is 7 Mill Lane.
  - Out of an apartment in Queens.
  - Leaving 220 Harbor Road.
moving-to:
  when:
  - moving to
  - new address
  - forwarding address
  - destination of move
  asks:
  - Where are you moving to?
  - What's the new address?
  - Where do we unload?
  - Do you have a forwarding address?
  - Where's the new place?
  - And moving into?
  - Tell me the address you're relocating to.
  - Where should we transfer the service?
  - Where will you be living next?
  - What should I update your address to?
  - Where is the furniture going?
  - Where should the final bill follow you?
  - Which address are you moving into?
  - Where's your new home?
  answers:
  - We're moving to 8 Birch Close.
  - The new address is 31 Lake Drive.
  - Into a house in Austin.
  - Forward it to 5 Park Row.
move-date:
  when:
  - move date
  - moving day
  - move-in date
  - when are you moving
  asks:
  - When are you moving?
  - What's your move-in date?
  - When's moving day?
  - When do you get the keys?
  - How soon are you looking to move?
  - Tell me the date of the move.
  - When do you need to be out?
  - When would you want the lease to begin?
  - What day should the movers come?
  - When's the big move?
  - Do you have a completion date?
  - When are you hoping to be in by?
  - What's your timeline for relocating?
  - Move date?
  answers:
  - We move on the first of August.
  - Moving at the end of the month.
  - I get the keys on the fifteenth.
  - Hoping to move in two months.
large-items:
  when:
  - large items
  - heavy furniture
  - inventory
  - what are we moving
  asks:
  - Any large or heavy items?
  - What are we moving?
  - Do you have a piano or a safe?
  - Give me a rundown of the furniture.
  - Anything bulky or fragile?
  - How much stuff is there?
  - What needs hauling away?
  - Roughly how many boxes?
  - Which big pieces are going?
  - Any appliances to shift?
  - What will you be storing?
  - Is there anything that needs special handling?
  - What's on the inventory?
  - What's going on the truck?
  answers:
  - A sofa, two beds and a fridge.
  - There's an upright piano.
  - About thirty boxes.
  - Nothing especially heavy.
stairs-elevator:
  when:
  - stairs
  - elevator
  - which floor
  - lift access
  asks:
  - Are there stairs?
  - Is there an elevator?
  - What floor are you on?
  - How many flights will the crew climb?
  - Is it a walk-up?
  - Does the building have a lift?
  - Tell me about steps at either end.
  - Is it ground level?
  - How many stories is the house?
  - Will we be carrying things upstairs?
  - Is there a freight elevator?
  - Which level is the flat on?
  - Any staircases to deal with?
  - Stairs or lift?
  answers:
  - Third floor, no elevator.
  - It's all ground floor.
  - There's a lift.
  - One flight of stairs.
meter-reading:
  when:
  - meter reading
  - read the meter
  - current reading
  - numbers on meter
  asks:
  - What's the meter reading?
  - Can you read me the numbers on the meter?
  - What does the dial show?
  - Do you have a current reading?
  - Give me the digits before the decimal point.
  - And the gas reading?
  - What's on the electricity meter display?
  - Have you taken a final reading?
  - Tell me the day and night readings.
  - What figure is the water meter at?
  - How many kilowatt hours does it show?
  - Could you submit today's read?
  - What was the opening reading?
  - Meter read, please?
  answers:
  - The meter says 45821.
  - Zero three two nine one.
  - It reads 7,730.
  - I've got 18204 on the display.
outage-scope:
  when:
  - who is affected
  - neighbors affected
  - whole house
  - all devices
  - outage extent
  asks:
  - Are your neighbors affected too?
  - Is it the whole house or one room?
  - Is it happening on all devices?
  - Is anyone else having the same problem?
  - Is the entire street out?
  - How many users are impacted?
  - Just you, or the whole office?
  - Tell me how widespread it is.
  - Is it every tap or only one?
  - Are the streetlights off as well?
  - Is it a partial or total outage?
  - Do coworkers see it too?
  - Is it limited to one computer?
  - How much of the building is without power?
  answers:
  - The whole street is out.
  - It's only me.
  - All our devices.
  - Just the upstairs.
device-model:
  when:
  - device
  - model
  - brand
  - which appliance
  - what equipment
  asks:
  - What device are you using?
  - Which model is it?
  - What brand is the appliance?
  - iPhone or Android?
  - Is it a Mac or a PC?
  - Tell me which router you have.
  - What kind of equipment is it?
  - Who's the manufacturer?
  - What's the model number on the label?
  - Which handset do you have?
  - What make is the washer?
  - What are you trying it on?
  - And the printer model?
  - What type of system do you have?
  answers:
  - An iPhone 14.
  - A Dell laptop.
  - It's a Bosch dishwasher.
  - The Netgear router.
serial-number:
  when:
  - serial number
  - IMEI
  - asset tag
  - device ID
  asks:
  - What's the serial number?
  - Can you read me the S N on the sticker?
  - Do you have the IMEI?
  - What's the asset tag?
  - Look underneath and give me the serial.
  - And the serial?
  - I need the device's unique ID.
  - What's the service tag on the laptop?
  - Which number is under the barcode on the unit?
  - Serial number, please?
  - What's the MAC address on the modem?
  - Could you find the serial in settings?
  - What's the meter's serial?
  - Tell me the serial so I can check the warranty.
  answers:
  - The serial is SN 48K2 9910.
  - C02XK1ABJG5H.
  - Asset tag 00417.
  - IMEI 35 209900 176148 1.
software-version:
  when:
  - operating system
  - version
  - browser
  - app version
  asks:
  - Which operating system are you on?
  - What version are you running?
  - Which browser do you use?
  - Is the app up to date?
  - Windows ten or eleven?
  - Tell me the software version.
  - What firmware does it show?
  - Are you on the latest update?
  - Chrome, Safari or Edge?
  - Which iOS is installed?
  - What build number is under About?
  - And the OS?
  - Which release of the program is it?
  - Do you know what edition you have?
  answers:
  - Windows 11.
  - Version 4.2.
  - I'm using Chrome.
  - The latest iOS.
error-message:
  when:
  - error message
  - error code
  - what does the screen say
  - warning
  asks:
  - What does the error say?
  - Is there an error code?
  - What's on the screen?
  - Do you get a message when it fails?
  - Read me the exact wording of the warning.
  - Any code flashing on the display?
  - What pops up?
  - Which error are you seeing?
  - Does it give a reason when it rejects you?
  - What's the alert text?
  - Is a fault number showing?
  - Any error?
  - What does the dialog box tell you?
  - Could you quote the message?
  answers:
  - It says error 403.
  - Connection timed out.
  - Code E21 is showing.
  - There's no error message.
indicator-lights:
  when:
  - lights
  - router lights
  - blinking
  - warning light
  - LED color
  asks:
  - What lights are showing?
  - Is the light solid or blinking?
  - What color is the LED?
  - Are any warning lights on?
  - Look at the modem and tell me which lights are lit.
  - Is the power light on?
  - Do you see red or green?
  - Is the check engine light on?
  - What's the internet light doing?
  - Anything flashing on the front?
  - Are the indicators dark?
  - How do the lights look now?
  - Is there an amber light?
  - Does it light up at all?
  answers:
  - It's blinking red.
  - All the lights are green.
  - No lights at all.
  - One solid orange light.
steps-tried:
  when:
  - already tried
  - troubleshooting
  - restarted
  - steps taken
  asks:
  - What have you tried so far?
  - Have you restarted it?
  - Did you turn it off and on again?
  - Any troubleshooting already done?
  - Have you checked the breaker?
  - Tell me what steps you've taken.
  - Did you try unplugging it?
  - Have you attempted a fix yourself?
  - Have you cleared the cache?
  - Already rebooted the router?
  - What have you done to sort it?
  - Did you check the cables?
  - Have you had a go at resetting it?
  - Anything you've ruled out?
  answers:
  - I've restarted it twice.
  - I haven't tried anything.
  - I unplugged it and checked the cables.
  - I already reset it.
did-it-work:
  when:
  - did that fix it
  - working now
  - resolved
  - any better
  asks:
  - Did that fix it?
  - Is it working now?
  - Any better?
  - Has the problem gone away?
  - Are you back online?
  - Did that do the trick?
  - Try it again and tell me if it works.
  - Can you log in now?
  - Is the issue resolved?
  - Any luck?
  - Has it come back on?
  - Are you still seeing the problem?
  - Did that make a difference?
  - Is everything running normally again?
  answers:
  - Yes, it's working now.
  - That fixed it.
  - No, still the same.
  - It's back on.
how-often-problem:
  when:
  - constant or intermittent
  - how often does it happen
  - comes and goes
  - every time
  asks:
  - Is it constant or does it come and go?
  - How often does it happen?
  - Does it do it every time?
  - Is it intermittent?
  - How many times a day does it drop?
  - Is there a pattern to it?
  - Tell me how frequently it occurs.
  - All the time or only sometimes?
  - Has it happened more than once?
  - Is it worse at certain times?
  - Does the pain ever let up?
  - Can you reproduce it reliably?
  - On and off, or steady?
  - How regularly do you get these episodes?
  answers:
  - It comes and goes.
  - Every single time.
  - A few times a day.
  - It's constant.
username:
  when:
  - username
  - login
  - user ID
  - employee ID
  asks:
  - What's your username?
  - Which login do you use?
  - Can I have your user ID?
  - What do you sign in as?
  - And your employee ID?
  - Tell me your network logon.
  - What's your screen name?
  - Which user is locked out?
  - What's your staff number?
  - Username, please?
  - What do you type above the password?
  - What handle is the profile under?
  - Could you give me your login name?
  - Which ID do you use for the portal?
  answers:
  - It's dwhitlock.
  - My username is mbell42.
  - Employee ID E10482.
  - I log in as p.nair.
which-plan:
  when:
  - which plan
  - package
  - tier
  - subscription level
  - tariff
  asks:
  - Which plan would you like?
  - Basic, standard or premium?
  - What package are you interested in?
  - Which tier suits you?
  - What plan do you want to switch to?
  - Tell me the membership level you want.
  - Fixed or variable tariff?
  - Which bundle appeals?
  - Do you want unlimited or a capped plan?
  - What speed package?
  - Which subscription are we talking about?
  - Prepaid or contract?
  - And the plan?
  - Which plan are you on?
  answers:
  - The premium plan.
  - Just basic.
  - The unlimited package.
  - Standard tier.
billing-cycle:
  when:
  - monthly or annual
  - billing cycle
  - pay yearly
  - billing frequency
  asks:
  - Monthly or annual billing?
  - Would you like to pay yearly?
  - How often do you want to be billed?
  - Pay for the year up front, or month to month?
  - Which billing cycle?
  - Quarterly or monthly invoices?
  - Tell me your billing frequency.
  - Do you want the annual rate?
  - Should we charge you each month?
  - Is yearly billing okay?
  - Would you like the premium spread over twelve months?
  - Billed per month or per year?
  - What billing period do you prefer?
  - One charge a year or twelve?
  answers:
  - Bill me monthly.
  - Annual, please.
  - I'll pay for the year.
  - Quarterly.
current-provider:
  when:
  - current provider
  - switching from
  - supplier
  - who are you with
  asks:
  - Who's your current provider?
  - Who are you switching from?
  - Which network are you with now?
  - Who supplies your energy?
  - Who do you get internet from?
  - Tell me your existing carrier.
  - What company are you leaving?
  - Who are you using at the moment?
  - And your present supplier?
  - Which vendor handles that today?
  - Who are we porting the number from?
  - Do you have service with someone else?
  - Who sends you your bill at present?
  - What solution do you use now?
  answers:
  - I'm with Verizon.
  - British Gas.
  - Switching from Comcast.
  - I don't have a provider yet.
current-bill:
  when:
  - current bill
  - how much do you pay now
  - monthly spend
  - average bill
  asks:
  - How much do you pay now?
  - What's your average monthly bill?
  - What are you currently spending?
  - What's your present premium?
  - Roughly what does electricity cost you a month?
  - Tell me what your provider charges.
  - How high does your bill run?
  - What was your last bill?
  - Is your bill over a hundred a month?
  - What's your rent at the moment?
  - What rate are you paying today?
  - How much goes on it each month?
  - Typical bill amount?
  - What does your existing plan cost?
  answers:
  - I pay about 120 a month.
  - My bill's usually ninety.
  - Around two hundred in winter.
  - Sixty-five at the moment.
retention-offer:
  when:
  - retention offer
  - stay with discount
  - pause instead
  - reconsider
  asks:
  - Would you stay for twenty percent off?
  - Would you consider pausing instead?
  - Can I offer you a free month to stay?
  - Would a cheaper plan change your mind?
  - Is there any way we can keep you?
  - How about a discount before you go?
  - Would you like to freeze the membership rather than end it?
  - Could I persuade you to give us another try?
  - What if I halved the price for three months?
  - Will you reconsider if we waive the fee?
  - Let me know if a loyalty credit would keep you with us.
  - Fancy downgrading instead of leaving?
  - Would skipping a few boxes suit better than cancelling?
  - Interested in a deal to remain a customer?
  answers:
  - No thanks, I still want to cancel.
  - Okay, I'll stay for that.
  - Pausing might work.
  - I've made up my mind.
which-item:
  when:
  - which item
  - product
  - what did you buy
  - looking for
  asks:
  - Which item is this about?
  - What product are you looking for?
  - What did you buy?
  - Which thing from the order do you mean?
  - What are you sending back?
  - Tell me the product name.
  - Which article is missing?
  - Do you have the item name or SKU?
  - What are you shopping for?
  - And the item?
  - Which purchase is the issue with?
  - What should I check stock on?
  - Is it the jacket or the boots?
  - What was it you ordered?
  answers:
  - The blue jacket.
  - A coffee maker.
  - The wireless headphones.
  - It's the desk lamp.
color:
  when:
  - color
  - colour
  - shade
  - finish
  asks:
  - What color would you like?
  - Which colour?
  - Black or white?
  - Do you have a shade in mind?
  - What finish do you want?
  - Tell me the color.
  - And in what color?
  - Is navy okay, or another shade?
  - What color is it?
  - Any color preference?
  - Which colorway?
  - Silver, gold or graphite?
  - Light or dark?
  - What hue are you going for?
  answers:
  - Black.
  - The navy one.
  - Red, please.
  - Light grey.
return-reason:
  when:
  - reason for return
  - why returning
  - why send back
  - refund reason
  asks:
  - Why are you returning it?
  - What's the reason for the return?
  - Was it the fit, or did you change your mind?
  - How come it's going back?
  - May I ask why you want a refund?
  - Tell me why it didn't work out.
  - What didn't you like about it?
  - Which return reason should I select?
  - Was it not what you expected?
  - Why would you like to exchange it?
  - What made you decide not to keep it?
  - Is it unwanted or the wrong item?
  - Reason for sending it back?
  - What's prompting the return?
  answers:
  - It doesn't fit.
  - I changed my mind.
  - You sent the wrong one.
  - It's not as pictured.
refund-or-exchange:
  when:
  - refund or exchange
  - replacement
  - store credit
  - resolution
  asks:
  - Would you like a refund or an exchange?
  - Money back or a replacement?
  - Is store credit okay?
  - Shall we send a new one or refund you?
  - How would you like us to make it right?
  - Do you want to swap it?
  - Tell me which remedy you prefer.
  - Voucher or back to your card?
  - Repair or replace?
  - What outcome are you hoping for with this order?
  - Should I reship it or credit you?
  - Would you take a gift card instead?
  - Refund, then, or another one?
  - How do you want to be reimbursed?
  answers:
  - A refund, please.
  - I'd like a replacement.
  - Store credit is fine.
  - Exchange it.
item-condition:
  when:
  - item condition
  - unopened
  - original packaging
  - tags on
  - used
  asks:
  - Is it unopened?
  - What condition is it in?
  - Do you still have the original packaging?
  - Are the tags attached?
  - Has it been used?
  - Have you worn it?
  - Is the seal intact?
  - Tell me what shape the item's in.
  - Is it still in the box?
  - Could it be resold as new?
  - Are all the accessories with it?
  - Any signs of wear?
  - New, like new, or used?
  - Has it been assembled?
  answers:
  - It's unopened.
  - Tags are still on.
  - I used it once.
  - Like new, in the box.
purchase-date:
  when:
  - purchase date
  - when did you buy
  - order date
  - when ordered
  asks:
  - When did you buy it?
  - What was the purchase date?
  - When did you place the order?
  - How long ago did you get it?
  - Was it bought in the last thirty days?
  - Tell me the date on the receipt.
  - When was it ordered?
  - Roughly when did you purchase it?
  - What day did you check out online?
  - And you bought it when?
  - Is it a recent purchase?
  - Which month did you order in?
  - Date of purchase?
  - When did you pick it up from the shop?
  answers:
  - I bought it two weeks ago.
  - Ordered on May second.
  - Last Christmas.
  - I purchased it on Monday.
proof-of-purchase:
  when:
  - receipt
  - proof of purchase
  - invoice copy
  - have the receipt
  asks:
  - Do you have the receipt?
  - Have you got proof of purchase?
  - Did you keep the invoice?
  - Can you show that you bought it from us?
  - Is there a gift receipt?
  - Do you still have the till slip?
  - Tell me if you have a record of the sale.
  - Any paperwork from the purchase?
  - Could you provide a copy of the receipt?
  - Receipt handy?
  - Do you have a statement showing the purchase?
  - Did you hang on to the sales slip?
  - Were you emailed a receipt?
  - Can you bring proof you paid?
  answers:
  - Yes, I have the receipt.
  - I lost it.
  - I've got the emailed invoice.
  - Only my bank statement.
send-photos:
  when:
  - photos
  - send pictures
  - upload evidence
  - documentation
  asks:
  - Can you send us a photo?
  - Do you have pictures of the damage?
  - Could you upload some images?
  - Did you take any photos?
  - Are you able to snap a picture?
  - Is there video of it?
  - Please share a screenshot if you can.
  - Do you have any evidence to attach?
  - Would you email us a few shots?
  - Any dashcam footage?
  - Have you documented it with your phone?
  - Could you text over a pic?
  - Got photos?
  - Can you show us what it looks like?
  answers:
  - Yes, I can send photos.
  - I took a few pictures.
  - I don't have any.
  - I'll upload a screenshot.
tracking-number:
  when:
  - tracking number
  - parcel number
  - consignment
  - shipment ID
  asks:
  - What's the tracking number?
  - Do you have the parcel number?
  - Read me the code on the missed-delivery card.
  - Can I get the consignment number?
  - And the tracking ID?
  - What's under the barcode on the shipping label?
  - Give me the waybill number.
  - Which shipment number should I trace?
  - Did the sender give you a tracking code?
  - Tracking number, please?
  - What's the package reference?
  - I can locate the parcel if you have its number.
  - What's the long code in the dispatch email?
  - Could you tell me the number starting with one Z?
  answers:
  - 1Z999AA10123456784.
  - Tracking is JD 0002 2345.
  - The parcel number is 9400 1000 0000.
  - RM 123456785 GB.
shipping-speed:
  when:
  - shipping speed
  - standard or express
  - overnight
  - delivery option
  asks:
  - Standard or express?
  - How fast do you want it shipped?
  - Do you need overnight delivery?
  - Which shipping option?
  - Is three to five days okay, or should I expedite?
  - Would you pay extra for next day?
  - Tell me the delivery speed you'd like.
  - Ground or air?
  - First or second class post?
  - Want to rush the shipment?
  - Economy or priority mail?
  - And the shipping method?
  - Is regular shipping fine?
  - Should it go by the quickest service?
  answers:
  - Standard shipping.
  - Express, please.
  - Next day.
  - The cheapest is fine.
parcel-size:
  when:
  - parcel weight
  - package dimensions
  - how heavy
  - box size
  asks:
  - How much does the parcel weigh?
  - What are the package dimensions?
  - How big is the box?
  - Is it under five kilos?
  - Give me the length, width and height.
  - How heavy is the shipment?
  - Is it an envelope or a carton?
  - And the package weight?
  - Roughly what does it measure?
  - Would it fit through a letterbox?
  - What's the weight of the pallet?
  - Can one person lift it?
  - What size and weight are we shipping?
  - How many pounds is the package?
  answers:
  - The parcel's about two kilos.
  - Twelve by ten by six inches.
  - A small box, five pounds.
  - Just an envelope.
parcel-contents:
  when:
  - parcel contents
  - what's inside
  - what are you sending
  - hazardous goods
  asks:
  - What's in the parcel?
  - What are you sending?
  - Can you describe the contents?
  - Anything hazardous or liquid inside?
  - Does it contain batteries?
  - Tell me what's in the box for customs.
  - Is it documents or goods?
  - What was inside the missing package?
  - And the contents?
  - Any restricted items in there?
  - What kind of goods are being shipped?
  - Is what's inside perishable?
  - What should I declare?
  - What does the shipment hold?
  answers:
  - It's just clothes.
  - Books and documents.
  - A laptop is inside.
  - Nothing hazardous, only toys.
