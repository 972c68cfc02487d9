package main

import "github.com/stellar/go-stellar-sdk/xdr"

// claimAtoms lists the trades of one operation of a successful transaction.
func claimAtoms(result xdr.OperationResult) []xdr.ClaimAtom {
	switch tr := result.Tr; tr.Type {
	case xdr.OperationTypeManageSellOffer:
		return tr.ManageSellOfferResult.Success.OffersClaimed
	case xdr.OperationTypeManageBuyOffer:
		return tr.ManageBuyOfferResult.Success.OffersClaimed
	case xdr.OperationTypeCreatePassiveSellOffer:
		return tr.CreatePassiveSellOfferResult.Success.OffersClaimed
	case xdr.OperationTypePathPaymentStrictReceive:
		return tr.PathPaymentStrictReceiveResult.Success.Offers
	case xdr.OperationTypePathPaymentStrictSend:
		return tr.PathPaymentStrictSendResult.Success.Offers
	}
	return nil
}

// viewTrades visits the amounts of every claim atom of a successful transaction.
func viewTrades(result xdr.TransactionResultView, visit func(sold, bought int64)) {
	outcome := result.MustResult()
	if outcome.MustCode() == xdr.TransactionResultCodeTxFeeBumpInnerSuccess {
		// An inner result has the layout of an outer one.
		outcome = xdr.TransactionResultView(outcome.MustInnerResultPair().MustResult()).MustResult()
	}
	for operation := range outcome.MustResults().MustIter() {
		for _, atom := range claimAtomViews(operation.MustTr()) {
			switch atom.MustType() {
			case xdr.ClaimAtomTypeClaimAtomTypeV0:
				fields := must(atom.MustV0().Fields())
				visit(fields.AmountSold.MustValue(), fields.AmountBought.MustValue())
			case xdr.ClaimAtomTypeClaimAtomTypeOrderBook:
				fields := must(atom.MustOrderBook().Fields())
				visit(fields.AmountSold.MustValue(), fields.AmountBought.MustValue())
			case xdr.ClaimAtomTypeClaimAtomTypeLiquidityPool:
				fields := must(atom.MustLiquidityPool().Fields())
				visit(fields.AmountSold.MustValue(), fields.AmountBought.MustValue())
			}
		}
	}
}

func claimAtomViews(tr xdr.OperationResultTrView) []xdr.ClaimAtomView {
	switch tr.MustType() {
	case xdr.OperationTypeManageSellOffer:
		return tr.MustManageSellOfferResult().MustSuccess().MustOffersClaimed().MustAll()
	case xdr.OperationTypeManageBuyOffer:
		return tr.MustManageBuyOfferResult().MustSuccess().MustOffersClaimed().MustAll()
	case xdr.OperationTypeCreatePassiveSellOffer:
		return tr.MustCreatePassiveSellOfferResult().MustSuccess().MustOffersClaimed().MustAll()
	case xdr.OperationTypePathPaymentStrictReceive:
		return tr.MustPathPaymentStrictReceiveResult().MustSuccess().MustOffers().MustAll()
	case xdr.OperationTypePathPaymentStrictSend:
		return tr.MustPathPaymentStrictSendResult().MustSuccess().MustOffers().MustAll()
	}
	return nil
}
