import Serve.Protocol

/-- `lake exe serve` answers the oracle's protocol from the definitions in `Spec`. -/
def main : IO Unit := Serve.run
