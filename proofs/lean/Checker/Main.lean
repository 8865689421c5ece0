import Checker.Verdict

/-- `lake exe check FILE...` runs the proved checker on Kemeny certificates. -/
def main (paths : List String) : IO UInt32 := Checker.run paths
