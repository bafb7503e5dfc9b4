# Each card has a `left` and a `right` object, with a map of effects and lists of flags.
def side($side):
  (.effects // {} | with_entries(.key |= "\($side)_\(.)"))
  + { "\($side)_custom": ([.sets[]?, "!\(.clears[]?)", ">\(.next // empty)"] | join(" and ")) };

.[]
| { id, bearer: .speaker, question: .text, weight: (.weight // 1) }
  + { conditions: ([.requires[]?, "!\(.forbids[]?)", (.minimum // {} | to_entries[] | "\(.key)>=\(.value)")] | join(" and ")) }
  + (.right | side("yes"))
  + (.left | side("no"))
