package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

type teamResource struct {
	client Client
}

func newTeamResource() resource.Resource {
	return &teamResource{}
}

func (r *teamResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_team"
}

func (r *teamResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{
				Computed:      true,
				PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
			},
			"name":        schema.StringAttribute{Required: true},
			"description": schema.StringAttribute{Optional: true},
		},
	}
}

func (r *teamResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model teamModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	team, err := r.client.SaveTeam(ctx, model.toAPI())
	if err != nil {
		resp.Diagnostics.AddError("Cannot create the team", err.Error())
		return
	}
	model.fromAPI(team)
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}

func (r *teamResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model teamModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	team, err := r.client.GetTeam(ctx, model.ID.ValueString())
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the team", err.Error())
		return
	}
	model.fromAPI(team)
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}

func (r *teamResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var model teamModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	team, err := r.client.SaveTeam(ctx, model.toAPI())
	if err != nil {
		resp.Diagnostics.AddError("Cannot update the team", err.Error())
		return
	}
	model.fromAPI(team)
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}

func (r *teamResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var model teamModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	if err := r.client.DeleteTeam(ctx, model.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot delete the team", err.Error())
	}
}
