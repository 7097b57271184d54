resource "demo_database" "orders" {
  name                = "staging-orders"
  engine              = "postgres"
  instance_class      = "small"
  deletion_protection = false
  tags                = { Owner = "data-team" }
}
