module "network" {
  source     = "../../modules/network"
  name       = "production"
  cidr_block = "10.0.0.0/16"
}
