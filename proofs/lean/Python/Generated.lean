import Python.Prelude

/-! Written by `python -m exactrank_proofs.translator`. Do not edit. -/

set_option linter.unusedVariables false

namespace Python

def ranking.positions (predicted' : Py.Ranking) (true' : Py.Ranking) : Option (List (Int × Int)) := do
  pure (Py.enumerate (← Py.true_positions predicted' true') (1 : Int))

def spec.spearman (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  pure (List.sum (← Py.map (fun (p', t') => do pure (← Py.pow (p' - t') (2 : Int))) (← ranking.positions predicted' true')))

def spec.footrule (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  pure (List.sum (← Py.map (fun (p', t') => do pure (Py.abs (p' - t'))) (← ranking.positions predicted' true')))

def spec.hamming (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  pure (List.sum (List.map Py.int (← Py.map (fun (p', t') => do pure ((decide (p' ≠ t')))) (← ranking.positions predicted' true'))))

def spec.zero_one (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  pure (Py.int (List.any (← Py.map (fun (p', t') => do pure ((decide (p' ≠ t')))) (← ranking.positions predicted' true')) id))

def spec.position_error (predicted' : Py.Ranking) (target' : Py.Label) : Option Int := do
  let _ := (← Py.require_ranking predicted' ())
  pure (← (Py.Ranking.position predicted') target')

def spec.expected_loss {T : Type} [Py.Outcome T] (distribution' : (Py.Distribution T)) (loss' : (Py.Ranking → T → Option Rat)) (predicted' : Py.Ranking) : Option Rat := do
  let _ := (← Py.require_distribution distribution')
  let terms' : (List Rat) := (← Py.map (fun (y', p') => do pure (p' * (← Py.loss_value (← loss' predicted' y')))) (← (Py.Distribution.items distribution')))
  pure (← Py.total terms')

def errors.require_within (size' : Int) (limit' : Int) (what' : Unit) (lifted_by' : (Option Unit)) : Option Unit := do
  Py.refuse_if ((decide (size' > limit')))
  pure ()

def ranking.enumerable (labels' : (List Py.Label)) (max_labels' : Int) : Option (List Py.Label) := do
  let listed' : (List Py.Label) := (← Py.distinct_labels labels')
  let _ := (← errors.require_within (Py.len listed') max_labels' () (some ()))
  pure listed'

def ranking.all_rankings (labels' : (List Py.Label)) (max_labels' : Int) : Option (List Py.Ranking) := do
  pure (← Py.map (fun order' => do pure (← Py.Ranking.from_order order')) (← Py.permutations (← ranking.enumerable labels' max_labels')))

def optima.argmin (labels' : (List Py.Label)) (risk' : (Py.Ranking → Option Rat)) (max_labels' : Int) : Option Py.Optima := do
  let risks' : (List Rat) := (← Py.map (fun r' => do pure (← Py.exact (← risk' r') ())) (← ranking.all_rankings labels' max_labels'))
  let least' : Rat := (← List.min? risks')
  let tried' : (List (Py.Ranking × Rat)) := (← Py.zip (← ranking.all_rankings labels' max_labels') risks')
  pure (← Py.ListedOptima labels' (← Py.map (fun (ranking', value') => do pure ranking') (← Py.filter (fun (ranking', value') => do pure ((decide (value' = least')))) tried')))

def spec.risk_minimizers {T : Type} [Py.Outcome T] (distribution' : (Py.Distribution T)) (loss' : (Py.Ranking → T → Option Rat)) (labels' : (Option (List Py.Label))) (max_evaluations' : Int) : Option Py.Optima := do
  let ranked' : (List Py.Label) := (← Py.labels_to_rank distribution' labels' max_evaluations')
  pure (← optima.argmin ranked' (spec.expected_loss distribution' loss') (Py.len ranked'))

def spec.weighted_votes (relation' : Py.Relation) : Option (Py.Dict Py.Label Rat) := do
  let labels' : (List Py.Label) := (← Py.labels_of relation')
  pure (← Py.dict (← Py.map (fun a' => do pure (a', (← Py.total (← Py.map (fun b' => do pure (← Py.Relation.__getitem__ relation' (a', b'))) (← Py.filter (fun b' => do pure ((decide (b' ≠ a')))) labels'))))) labels'))

def spec.weighted_voting (relation' : Py.Relation) : Option Py.Optima := do
  pure (← Py.Optima.from_scores (← spec.weighted_votes relation'))

def checks.ranks_the_relation (predicted' : Py.Ranking) (relation' : Py.Relation) : Option Unit := do
  let _ := (← Py.require_ranking predicted' ())
  let _ := (← Py.require_same_labels (← Py.labels_of relation') (← Py.Ranking.order predicted') ())
  pure ()

def spec.kendall_risk (relation' : Py.Relation) (predicted' : Py.Ranking) : Option Rat := do
  let _ := (← checks.ranks_the_relation predicted' relation')
  pure (← Py.total (← Py.map (fun (a', b') => do pure (← Py.Relation.__getitem__ relation' (b', a'))) (Py.combinations2 (← Py.Ranking.order predicted'))))

def checks.two_or_more (m' : Int) (measure' : Unit) : Option Int := do
  Py.refuse_if ((decide (m' < (2 : Int))))
  pure m'

def spec.normalized_position_error (predicted' : Py.Ranking) (target' : Py.Label) : Option Rat := do
  let position' : Int := (← spec.position_error predicted' target')
  let m' : Int := (← checks.two_or_more (← Py.Ranking.__len__ predicted') ())
  pure (← Py.div (Int.cast (position' - (1 : Int)) : Rat) (Int.cast (m' - (1 : Int)) : Rat))

def spec.sort_by_probability (probabilities' : (Py.Distribution Py.Label)) : Option Py.Optima := do
  let _ := (← Py.require_distribution probabilities')
  pure (← Py.Optima.from_scores (← Py.dict (← (Py.Distribution.items probabilities'))))

def spec.kendall (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  let pairs' : (List ((Int × Int) × (Int × Int))) := (Py.combinations2 (← ranking.positions predicted' true'))
  pure (List.sum (List.map Py.int (← Py.map (fun ((p_i', t_i'), (p_j', t_j')) => do pure ((decide (((decide (p_i' < p_j'))) ≠ ((decide (t_i' < t_j'))))))) pairs')))

def spec._swaps (order' : (List Py.Label)) : Option (List (List Py.Label)) := do
  let pairs' : (List (Py.Label × Py.Label)) := (Py.combinations2 order')
  pure (← Py.map (fun (a', b') => do pure (← Py.map (fun c' => do pure (← (ite ((decide (c' = a'))) (do pure b') (do pure (← (ite ((decide (c' = b'))) (do pure a') (do pure c') : Option Py.Label))) : Option Py.Label))) order')) pairs')

def spec._fewest_edits (predicted' : Py.Ranking) (true' : Py.Ranking) (edit' : ((List Py.Label) → Option (List (List Py.Label)))) (max_labels' : Int) : Option Int := do
  let m' : Int := (Py.len (← Py.true_positions predicted' true'))
  let _ := (← errors.require_within m' max_labels' () (some ()))
  let (edits', reached') : (Int × (List (List Py.Label))) := ((0 : Int), (List.eraseDups ([(← Py.Ranking.order predicted')])))
  let (edits', reached') ← Py.loop (fun (edits', reached') => do pure ((decide ((← Py.Ranking.order true') ∉ reached')))) (fun (edits', reached') => do
    let reached' : (List (List Py.Label)) := (List.eraseDups (List.flatten (← Py.map (fun order' => do pure (← Py.map (fun edited' => do pure edited') (← edit' order'))) reached')))
    let edits' : Int := (edits' + (1 : Int))
    pure (edits', reached')) (edits', reached')
  pure edits'

def spec.cayley (predicted' : Py.Ranking) (true' : Py.Ranking) (max_labels' : Int) : Option Int := do
  pure (← spec._fewest_edits predicted' true' spec._swaps max_labels')

def spec._moves (order' : (List Py.Label)) : Option (List (List Py.Label)) := do
  let moves_of' (a' : Py.Label) : Option (List (List Py.Label)) := do
    let others' : (List Py.Label) := (← Py.map (fun b' => do pure b') (← Py.filter (fun b' => do pure ((decide (b' ≠ a')))) order'))
    pure (← Py.map (fun i' => do pure ((Py.slice others' none (some i')) ++ [a'] ++ (Py.slice others' (some i') none))) (Py.range (Py.len order')))
  pure (List.flatten (← Py.map (fun a' => do pure (← Py.map (fun moved' => do pure moved') (← moves_of' a'))) order'))

def spec.ulam (predicted' : Py.Ranking) (true' : Py.Ranking) (max_labels' : Int) : Option Int := do
  pure (← spec._fewest_edits predicted' true' spec._moves max_labels')

def spec.marginals (distribution' : (Py.Distribution Py.Ranking)) : Option Py.Relation := do
  let before' (a' : Py.Label) (b' : Py.Label) : Option Rat := do
    pure (← Py.total (← Py.map (fun (ranking', p') => do pure p') (← Py.filter (fun (ranking', p') => do pure (← (Py.Ranking.prefers ranking') a' b')) (← (Py.Distribution.items distribution')))))
  pure (← Py.relation_of (← Py.ranked_labels distribution') before')

def spec.kemeny (relation' : Py.Relation) (max_labels' : Int) : Option Py.Optima := do
  pure (← optima.argmin (← Py.labels_of relation') (spec.kendall_risk relation') max_labels')

def spec._solve (equations' : (List (List Rat))) (unknowns' : Int) : Option (List Rat) := do
  let rows' : (List (List Rat)) := equations'
  let (rows') ← List.foldlM (fun (rows') k' => do
    let candidates' : (List (List Rat)) := (← Py.map (fun row' => do pure row') (← Py.filter (fun row' => do pure ((decide ((← Py.index row' k') ≠ (Int.cast (0 : Int) : Rat))))) (Py.slice rows' (some k') none)))
    let pivot' : (List Rat) := (← Py.map (fun x' => do pure (← Py.div x' (← Py.index (← Py.index candidates' (0 : Int)) k'))) (← Py.index candidates' (0 : Int)))
    let cleared' : (List (List Rat)) := (← Py.map (fun row' => do pure (← Py.map (fun (j', x') => do pure (x' - ((← Py.index row' k') * (← Py.index pivot' j')))) (Py.enumerate row' (0 : Int)))) rows')
    let rows' : (List (List Rat)) := ((Py.slice cleared' none (some k')) ++ [pivot'] ++ (Py.slice cleared' (some k') none))
    pure (rows')) (rows') (Py.range unknowns')
  pure (← Py.map (fun row' => do pure (← Py.index row' unknowns')) (Py.slice rows' none (some unknowns')))

def spec.couple (relation' : Py.Relation) : Option (Py.Distribution Py.Label) := do
  let labels' : (List Py.Label) := (← Py.exact_labels_of relation')
  let m' : Int := (Py.len labels')
  let excess' (a' : Py.Label) (p' : (Py.Dict Py.Label Int)) : Option Rat := do
    pure ((← Py.total (← Py.map (fun b' => do pure ((← Py.Relation.__getitem__ relation' (a', b')) * (Int.cast ((← List.lookup a' p') + (← List.lookup b' p')) : Rat))) (← Py.filter (fun b' => do pure ((decide (b' ≠ a')))) labels'))) - (Int.cast ((m' - (1 : Int)) * (← List.lookup a' p')) : Rat))
  let units' : (List (Py.Dict Py.Label Int)) := (← Py.map (fun c' => do pure (← Py.dict (← Py.map (fun b' => do pure (b', (Py.int ((decide (b' = c')))))) labels'))) labels')
  let equations' : (List (List Rat)) := (← Py.map (fun a' => do pure ((← Py.map (fun unit' => do pure (← excess' a' unit')) units') ++ [(Int.cast (0 : Int) : Rat)])) labels')
  let sums_to_one' : (List Rat) := (Py.times ([(Int.cast (1 : Int) : Rat)]) (m' + (1 : Int)))
  let solution' : (List Rat) := (← spec._solve (equations' ++ [sums_to_one']) m')
  pure (← Py.distribution_of (← Py.dict (← Py.map (fun (i', a') => do pure (a', (← Py.index solution' i'))) (Py.enumerate labels' (0 : Int)))))

def spec.iterated_choice (labels' : (List Py.Label)) (choose' : ((List Py.Label) → Option (List Py.Label))) (max_labels' : Int) : Option Py.Optima := do
  let choose_next' (chosen' : (List Py.Label)) (remaining' : (List Py.Label)) : Option (List (List Py.Label)) := do
    pure (← Py.map (fun best' => do pure (chosen' ++ [best'] ++ (← Py.map (fun label' => do pure label') (← Py.filter (fun label' => do pure ((decide (label' ≠ best')))) remaining')))) (← Py.choice choose' remaining'))
  let listed' : (List Py.Label) := (← ranking.enumerable labels' max_labels')
  let orders' : (List (List Py.Label)) := ([listed'])
  let (orders') ← List.foldlM (fun (orders') k' => do
    let orders' : (List (List Py.Label)) := (List.flatten (← Py.map (fun order' => do pure (← Py.map (fun after' => do pure after') (← choose_next' (Py.slice order' none (some k')) (Py.slice order' (some k') none)))) orders'))
    pure (orders')) (orders') (Py.range ((Py.len listed') - (1 : Int)))
  pure (← Py.Optima.from_rankings (← Py.map (fun x => do pure (← Py.Ranking.from_order x)) orders') (some listed'))

def spec.ric_p (relation' : Py.Relation) (max_labels' : Int) : Option Py.Optima := do
  let likeliest' (remaining' : (List Py.Label)) : Option (List Py.Label) := do
    let p' : (Py.Label → Option Rat) := (Py.Distribution.probability (← spec.couple (← (Py.Relation.restricted_to relation') remaining')))
    pure (← Py.map (fun a' => do pure a') (← Py.filter (fun a' => do pure (List.all (← Py.map (fun b' => do pure ((decide ((← p' a') ≥ (← p' b'))))) remaining') id)) remaining'))
  pure (← spec.iterated_choice (← Py.exact_labels_of relation') likeliest' max_labels')

def fast.inversions (values' : (List Int)) : Option Int := do
  let m' : Int := (Py.len values')
  let tree' : (List Int) := (Py.times ([(0 : Int)]) (m' + (1 : Int)))
  let pairs' : Int := (0 : Int)
  let (pairs', tree') ← List.foldlM (fun (pairs', tree') value' => do
    let node' : Int := (value' - (1 : Int))
    let (node', pairs') ← Py.loop (fun (node', pairs') => do pure (decide (node' ≠ (0 : Int)))) (fun (node', pairs') => do
      let pairs' : Int := (pairs' + (← Py.index tree' node'))
      let node' : Int := (Py.and node' (node' - (1 : Int)))
      pure (node', pairs')) (node', pairs')
    let node' : Int := value'
    let (node', tree') ← Py.loop (fun (node', tree') => do pure ((decide (node' ≤ m')))) (fun (node', tree') => do
      let tree' ← Py.store tree' node' ((← Py.index tree' node') + (1 : Int))
      let node' : Int := (node' + (Py.and node' ((0 : Int) - node')))
      pure (node', tree')) (node', tree')
    pure (pairs', tree')) (pairs', tree') (List.reverse values')
  pure pairs'

def fast.kendall (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  pure (← fast.inversions (← Py.true_positions predicted' true'))

def fast.cayley (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  let places' : (List Int) := (← Py.map (fun position' => do pure (position' - (1 : Int))) (← Py.true_positions predicted' true'))
  let swaps' : Int := (0 : Int)
  let (places', swaps') ← List.foldlM (fun (places', swaps') i' => do
    let (places', swaps') ← Py.loop (fun (places', swaps') => do pure ((decide ((← Py.index places' i') ≠ i')))) (fun (places', swaps') => do
      let place' : Int := (← Py.index places' i')
      let places' ← Py.store places' i' (← Py.index places' place')
      let places' ← Py.store places' place' place'
      let swaps' : Int := (swaps' + (1 : Int))
      pure (places', swaps')) (places', swaps')
    pure (places', swaps')) (places', swaps') (Py.range (Py.len places'))
  pure swaps'

def fast.ulam (predicted' : Py.Ranking) (true' : Py.Ranking) : Option Int := do
  let values' : (List Int) := (← Py.true_positions predicted' true')
  let m' : Int := (Py.len values')
  let ends' : (List Int) := (Py.times ([(m' + (1 : Int))]) m')
  let (ends') ← List.foldlM (fun (ends') value' => do
    let ends' ← Py.store ends' (← Py.bisect_left ends' value') value'
    pure (ends')) (ends') values'
  pure (m' - (← Py.bisect_left ends' (m' + (1 : Int))))

end Python
