# Each card has an array of two options, with lists of typed effects and conditions.
# A type that the filter does not know is an error: dropping it would change the figures unseen.
def condition:
  if .type == "flag" then "\(.name)=\(.is)"
  elif .type == "stat" then "\(.name)\(.op)\(.value)"
  else error("unknown condition \(.type)") end;

def action:
  if .type == "stat" then empty
  elif .type == "flag" then "\(.name)=\(.to)"
  elif .type == "goto" then ">\(.event)"
  else error("unknown effect \(.type)") end;

def option($side):
  reduce (.effects[] | select(.type == "stat")) as $stat ({}; .["\($side)_\($stat.name)"] += $stat.by)
  + { "\($side)_custom": ([.effects[] | action] | join(" and ")) };

.events[]
| { id: .key, bearer: .who, question: .prompt, weight: .odds, conditions: ([.conditions[]? | condition] | join(" and ")) }
  + (.options[0] | option("yes"))
  + (.options[1] | option("no"))
