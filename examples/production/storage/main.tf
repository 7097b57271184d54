resource "demo_volume" "archive" {
  for_each  = toset(["invoices", "exports", "audit"])
  name      = "archive-${each.key}"
  size      = 500
  encrypted = true
  tags      = { Owner = "data-team" }
}
