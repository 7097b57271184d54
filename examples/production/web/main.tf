module "web" {
  source    = "../../modules/service"
  name      = "production-web"
  owner     = "storefront-team"
  subnet_id = "subnet-0a41c7"
  servers   = 8
}
