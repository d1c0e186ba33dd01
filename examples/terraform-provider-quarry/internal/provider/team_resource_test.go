package provider

import (
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

var factories = map[string]func() (tfprotov6.ProviderServer, error){
	"quarry": providerserver.NewProtocol6WithError(New()),
}

func preCheck(t *testing.T) {
	if os.Getenv("QUARRY_URL") == "" {
		t.Fatal("QUARRY_URL must be set")
	}
}

func TestAccTeam(t *testing.T) {
	resource.Test(t, resource.TestCase{
		PreCheck:                 func() { preCheck(t) },
		ProtoV6ProviderFactories: factories,
		Steps: []resource.TestStep{{
			Config: `resource "quarry_team" "test" {
  name        = "ops"
  description = "On call"
}`,
		}},
	})
}
