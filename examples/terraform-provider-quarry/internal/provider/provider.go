package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

type quarryProvider struct{}

func New() provider.Provider {
	return &quarryProvider{}
}

func (p *quarryProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "quarry"
}

func (p *quarryProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (p *quarryProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (p *quarryProvider) DataSources(context.Context) []func() datasource.DataSource {
	return nil
}

func (p *quarryProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newTeamResource}
}
