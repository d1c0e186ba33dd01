package provider

import "github.com/hashicorp/terraform-plugin-framework/types"

type teamModel struct {
	ID          types.String `tfsdk:"id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
}

func (m *teamModel) toAPI() Team {
	return Team{ID: m.ID.ValueString(), Name: m.Name.ValueString(), Description: m.Description.ValueString()}
}

func (m *teamModel) fromAPI(team Team) {
	m.ID = types.StringValue(team.ID)
	m.Name = types.StringValue(team.Name)
	if team.Description != "" || !m.Description.IsNull() {
		m.Description = types.StringValue(team.Description)
	}
}
