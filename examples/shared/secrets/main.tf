resource "demo_secret" "payment_gateway" {
  name  = "payment-gateway"
  value = "demo-only-gateway-key"
  tags  = { Owner = "security-team" }
}
