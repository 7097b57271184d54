module "network" {
  source     = "../../modules/network"
  name       = "staging"
  cidr_block = "10.1.0.0/16"
}
