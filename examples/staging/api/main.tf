module "api" {
  source    = "../../modules/service"
  name      = "staging-api"
  owner     = "payments-team"
  subnet_id = "subnet-07be25"
  servers   = 2
}
