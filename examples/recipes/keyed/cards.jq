# One object, keyed by id. Each answer is a list of changes, in the order of the meters.
to_entries[]
| { id: .key } + (.value | {
    bearer: .by, question: .says, conditions: .["if"], weight,
    yes_gold: .yes[0], yes_army: .yes[1], yes_custom: .["then"],
    no_gold: .no[0], no_army: .no[1]
  })
