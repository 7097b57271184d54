module "web" {
  source    = "../../modules/service"
  name      = "staging-web"
  owner     = "storefront-team"
  subnet_id = "subnet-07be25"
  servers   = 6
}
