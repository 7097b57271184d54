module "api" {
  source    = "../../modules/service"
  name      = "production-api"
  owner     = "payments-team"
  subnet_id = "subnet-0a41c7"
  servers   = 4
}
