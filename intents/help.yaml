# uvplugin is no certified alarm. Keep another way to call for help.
# A call is also heard with other words after it, and after "please", "somebody" and the like.
language: en

intents:
  CallForHelp:
    call: true
    data:
      - sentences:
          # Help
          - "help [me|us] [up]"
          - "help [me] help [me] [help [me]]"
          - "(somebody|someone|anybody|anyone) (help [me|us]|come quick[ly])"
          - "(call for|get|get me|fetch|send|send for) [some] help"
          - "<caller_needs> [some|urgent|medical] (help|assistance|medical attention)"
          - "<caller_needs> (somebody|someone) to help"
          - "(send (somebody|someone)|come) quick[ly]"
          # Those who can give it
          - "<caller_needs> [to see] <rescuer>"
          - "(I want|need) <rescuer>"
          - "(call|ring|phone|send) [for] <rescuer>"
          - "(get|fetch|call me|get me) <rescuer>"
          - "(call|ring|phone|dial) (<emergency_number>|the emergency number)"
          - "(nine one one|nine nine nine)"
          - "(ambulance|nurse)"
          - "(doctor|nurse) (come [here|quick[ly]]|quick[ly])"
          - "[medical] emergency"
          - "(it's|it is|this is|there's|I have|we have|I've got|I'm having) (an|a medical) emergency"
          # Falls and injuries
          - "(I've|I have|<companion_has>) [just] (fallen [down|over]|had a [bad|nasty] fall|collapsed)"
          - "(I|<companion>) [just] fell (down|over|off|again|out of (bed|my)|in the|on the)"
          - "I [just] fell and (hurt|hit|broke|can't)"
          - "(I|<companion>) [just] (had|took) a [bad|nasty] fall"
          - "I [just] (fell|slipped|tripped)"
          - "(I've|I have) (slipped|tripped)"
          - "<caller_is> [lying|stuck] on the (floor|ground)"
          - "<caller_is> (stuck|trapped|injured|[badly] hurt)"
          - "<caller_cannot> (move|get up|get back up|stand up|get off the floor|get out of (bed|the bath[tub]))"
          - "<caller_cannot> feel my (<limb>|face)"
          - "(I|I've|I have) (broken|broke|hurt) my (<limb>|head|back|neck)"
          - "(I|I've|I have) (hit|banged) my head"
          - "(I|I've|I have) (cut|hurt|burnt|burned|scalded) myself"
          - "my <limb> is broken"
          # Pain and bleeding
          - "<caller_is> in ([so much|a lot of|terrible|severe|great] pain|agony)"
          - "<caller_has> [a] [bad|terrible|severe|sharp|crushing] (chest pain[s]|pain[s] in my (chest|<limb>|stomach|head))"
          - "chest pain[s]"
          - "my (chest|heart|head|stomach|back|<limb>) [really] (hurts|is hurting)"
          - "my chest (is|feels) [very|so] tight"
          - "it hurts (so much|so bad[ly]|a lot)"
          - "(<caller_is>|<companion_is>|my (head|<limb>) is) bleeding"
          - "(<caller_cannot>|it won't) stop [the] bleeding"
          - "(there's|there is) (blood everywhere|(a lot of|so much) blood)"
          # Breathing
          - "(<caller_is>|<companion_is>) choking"
          - "(<caller_cannot>|<companion> can't) (breathe|(catch|get) my breath)"
          - "can't (breathe|get up)"
          - "I can (hardly|barely) (breathe|move)"
          - "<caller_is> ([very] short of breath|(struggling|finding it hard) to breathe)"
          - "[<caller_has>] (trouble|difficulty) breathing"
          - "(it's|it is) hard to breathe"
          - "([<companion_is>] not|<companion> isn't|[<companion_has>] stopped) breathing"
          # Heart, stroke and collapse
          - "[<caller_is>|<companion_is>] having <attack>"
          - "(I've had|I have had|I think I had|I think it's|<companion_has> had) <attack>"
          - "heart attack"
          - "my heart is (racing|pounding)"
          - "my (face|<limb>) (is|has gone|feels) numb"
          - "my (face is drooping|speech is slurred)"
          - "(I feel|<caller_is> feeling) [very|so|really] (faint|dizzy|ill|unwell)"
          - "<caller_is> (very ill|[very|so] dizzy)"
          - "<caller_is> (dying|(going to|about to) (faint|pass out))"
          - "(<companion_is> unconscious|<companion> (won't wake up|collapsed|passed out))"
          - "(I've|I have) taken (an overdose|too many (pills|tablets))"
          # Fire
          - "fire [[everybody] get out]"
          - "(there's|there is) (a fire|a gas leak|smoke everywhere)"
          - "(the|my) (house|flat|apartment|kitchen|room|bed|stove|cooker|oven|pan) is on fire"
          - "(something's|something is|it's) on fire"
          - "the (house|room|kitchen) is (full of smoke|burning)"
          - "I [can] smell (smoke|gas)"
  CancelHelp:
    risk: high # a call for help must not be withdrawn by mistake
    question: Shall I withdraw your call?
    data:
      - sentences:
          - "(cancel|withdraw) [the|my|that] (call for help|help call|emergency call)"
          - "(cancel|withdraw) (the|my) (ambulance|emergency)"
          - "withdraw (the|my) call"
          - "[it was a|it's a] false alarm"
          - "I (don't|do not) need help (any more|now|after all)"
          - "I no longer need help"
  HelpArrived:
    question: Has someone come to you?
    data:
      - sentences:
          - "help (has arrived|has come|is here) [now]"
          - "the (ambulance|doctor|nurse|carer) (has arrived|is here) [now]"
          - "the paramedics (have arrived|are here) [now]"
          - "(someone|somebody) (has come|is here|is with me) now"

expansion_rules:
  caller_is: "(I'm|I am)"
  caller_has: "(I have|I've got|I have got|I'm having|I am having)"
  caller_cannot: "I (can't|cannot)"
  caller_needs: "((I|we) [really|urgently] need|<companion> needs)"
  companion: "(he|she|my (husband|wife|mother|father|mum|mom|dad))"
  companion_is: "(he's|she's|<companion> is)"
  companion_has: "(he's|she's|<companion> has)"
  rescuer: "(<medic>|<emergency_service>)"
  medic: "((a|the|my) (doctor|nurse|carer|caregiver)|(a|the) paramedic|[the] paramedics)"
  emergency_service: "((an|the) ambulance|[the] emergency services|the (fire (brigade|department)|police))"
  emergency_number: "(nine (one one|eleven|nine nine)|one one two|triple (nine|zero|oh)|zero zero zero)"
  limb: "(leg[s]|arm[s]|hip|ankle|wrist|knee|shoulder)"
  attack: "(a (heart attack|stroke|seizure)|an (asthma attack|allergic reaction))"

pronunciations:
  fire: [/F AY ER/, /F AY AH/]
  breathe: [/B R IY DH/, /B R IY TH/, /B R IY V/]
  can't: [/K AE N T/, /K AA N T/] # American and British
  help: [/HH EH L P/, /HH AE L P/, /HH EH P/] # a shout opens the vowel, or loses the L
