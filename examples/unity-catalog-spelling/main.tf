# databricks/terraform-provider-databricks #3313: privileges spelt with a space, as in the SQL manual.
# The server stores them with an underscore, and the vendor's provider waited for the two to match.
#
#   grantwise install && terraform init
#   grantwise sandbox -- sh -c 'terraform apply -auto-approve && terraform plan && terraform destroy -auto-approve'

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

resource "databricks_grant" "everyone" {
  provider   = grantwise
  catalog    = "main"
  principal  = "account users"
  privileges = ["ALL PRIVILEGES"]
}

resource "databricks_grant" "analysts" {
  provider   = grantwise
  catalog    = "main"
  principal  = "analysts"
  privileges = ["USE CATALOG"]
}

resource "databricks_grants" "sales" {
  provider = grantwise
  schema   = "main.sales"

  grant {
    principal  = "data-engineers"
    privileges = ["ALL PRIVILEGES"]
  }

  grant {
    principal  = "analysts"
    privileges = ["USE SCHEMA", "SELECT"]
  }
}
