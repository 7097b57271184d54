resource "demo_database" "orders" {
  name                = "production-orders"
  engine              = "postgres"
  instance_class      = "xlarge"
  deletion_protection = true
  tags                = { Owner = "data-team" }
}
